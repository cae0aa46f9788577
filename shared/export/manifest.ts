import { locate, type Piece } from "../backends/blobs.ts";
import type { SourceConfig } from "../config/schema.ts";
import { writeParquet } from "../files/parquet-write.ts";
import { FILES, parquetName, tarName } from "../layout/dataset-files.ts";
import type { Report } from "../report/report.ts";
import { COLUMN_TYPES } from "./dataset-row.ts";
import { type PartInfo, partFile } from "./part.ts";

/** Written last in an export's working folder, so it says that the export is finished. */
export const MANIFEST = "manifest.json";

/** A tar stays under this, well inside what the Hub and file systems take in one file. */
const TAR_BYTES = 5e9;
/** The two blocks of zeros that end a tar. Without them, another tar can follow. */
const TAR_END_BYTES = 1024;

export type Manifest = {
  report: Report;
  /** Each file of the dataset, and the pieces that are joined to make it. The card and embedded pictures are not listed. */
  files: Record<string, Piece[]>;
  /** As the user wrote them, for the way back to their pictures. */
  sources: SourceConfig[];
  photos?: string[];
};

export function planTars(parts: readonly Pick<PartInfo, "tarBytes">[], limit = TAR_BYTES): Manifest["files"] {
  const tars: Piece[][] = [];
  let size = Number.POSITIVE_INFINITY;
  for (const [index, { tarBytes }] of parts.entries()) {
    if (tarBytes === 0) continue;
    if (size + tarBytes > limit) {
      tars.push([]);
      size = 0;
    }
    size += tarBytes;
    tars.at(-1)?.push({ path: partFile(index, "tar"), end: tarBytes - TAR_END_BYTES });
  }
  for (const pieces of tars) delete pieces.at(-1)?.end;
  return Object.fromEntries(tars.map((pieces, index) => [tarName(index, tars.length), pieces]));
}

export async function planFiles(folder: string, parts: readonly PartInfo[]): Promise<Manifest["files"]> {
  const pieces = (kind: Parameters<typeof partFile>[1], count: keyof PartInfo): Piece[] =>
    parts.flatMap((part, index) => (part[count] > 0 ? [{ path: partFile(index, kind) }] : []));
  const tables = pieces("parquet", "kept");
  if (tables.length === 0) {
    // A dataset without rows still has its columns.
    tables.push({ path: "empty.parquet" });
    await writeParquet(locate(folder, "empty.parquet"), COLUMN_TYPES, []);
  }
  return {
    ...Object.fromEntries(tables.map((piece, index) => [parquetName(index, tables.length), [piece]])),
    ...planTars(parts),
    [FILES.rows]: pieces("rows", "kept"),
    [FILES.samples]: pieces("samples", "kept"),
    [FILES.dropped]: pieces("dropped", "dropped"),
    [FILES.page]: [{ path: FILES.page }],
  };
}
