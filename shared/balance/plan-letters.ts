import type { Config } from "../config/schema.ts";
import { sum } from "../sum.ts";

/** Rows by gold letter, for one number of options, and how many of them can safely take another letter. */
export type LetterCensus = { rows: number[]; movable: number[] };

export type LetterPlan = {
  /** `moves[from][to]` movable rows go from one letter to another. Those at `[from][from]` stay. */
  moves: number[][];
  /** Rows by letter after the moves. */
  moved: number[];
  /** Rows by letter after the drops too. */
  kept: number[];
};

/** Letters this close are balanced. */
const TOLERANCE = 2;

export function add(counts: number[], index: number, amount: number): void {
  counts[index] = (counts[index] ?? 0) + amount;
}

/** Moves one row at a time, from the commonest letter that has one to give to the rarest. */
function planMoves({ rows, movable }: LetterCensus, tolerance: number): Omit<LetterPlan, "kept"> {
  const moved = [...rows];
  const moves = movable.map((count, from) => rows.map((_, to) => (to === from ? count : 0)));
  for (;;) {
    const rarest = Math.min(...moved);
    const givers = moved.map((count, letter) => (moves[letter]?.[letter] ? count : 0));
    const commonest = Math.max(...givers);
    if (Math.max(...moved) - rarest <= tolerance || commonest - rarest < 2) return { moves, moved };
    const [from, to] = [givers.indexOf(commonest), moved.indexOf(rarest)];
    for (const counts of [moved, moves[from] ?? []]) {
      add(counts, from, -1);
      add(counts, to, 1);
    }
  }
}

/** The most rows that a letter may keep. Chance alone puts a count about √mean from the mean. */
function ceilingOf(counts: number[], mode: Config["balance"]): number {
  if (mode === "none") return Number.POSITIVE_INFINITY;
  const rarest = Math.min(...counts);
  const mean = sum(counts) / counts.length;
  return mode === "exact" ? rarest : Math.max(Math.floor(mean + 2 * Math.sqrt(mean)), rarest + TOLERANCE);
}

export function planLetters(census: LetterCensus, mode: Config["balance"]): LetterPlan {
  // Under `exact`, every row that is not moved into place is dropped, so moving goes as far as it can.
  const { moves, moved } = planMoves(census, { bias: TOLERANCE, exact: 1, none: Number.POSITIVE_INFINITY }[mode]);
  const ceiling = ceilingOf(moved, mode);
  return { moves, moved, kept: moved.map((count) => Math.min(count, ceiling)) };
}
