import { figure } from "../shared/figures.ts";

/** Aligned columns: the first `labels` to the left, the figures after them to the right. */
export function table(rows: readonly (readonly (string | number)[])[], labels: number): string {
  const cells = rows.map((row) => row.map((cell) => (typeof cell === "number" ? figure(Math.round(cell)) : cell)));
  const width = (column: number): number => Math.max(...cells.map((row) => row[column]?.length ?? 0));
  const pad = (cell: string, column: number): string =>
    column < labels ? cell.padEnd(width(column)) : cell.padStart(width(column));
  return cells.map((row) => row.map(pad).join("  ").trimEnd()).join("\n");
}
