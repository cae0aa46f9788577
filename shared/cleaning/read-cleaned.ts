import { blobs, locate } from "../backends/blobs.ts";
import { UsageError } from "../errors.ts";
import { checkImagePath } from "../files/image-root.ts";
import { readParquet } from "../files/parquet-read.ts";
import { FILES } from "../layout/dataset-files.ts";
import type { CleanedRow } from "./clean-record.ts";
import { CLEAN_FORMAT, type CleanReport } from "./clean-report.ts";

/** The rows of a folder that `clean` finished, in order. */
export async function* readCleaned(folder: string): AsyncGenerator<CleanedRow> {
  const location = locate(folder, FILES.report);
  const report: Partial<CleanReport> = JSON.parse((await blobs.read(location))?.toString() ?? "{}");
  const { recipe, format = 0, files } = report;
  if (recipe !== "clean" || !files) throw new UsageError(`${folder} holds no finished output of "crosscot clean".`);
  if (format > CLEAN_FORMAT) throw new UsageError(`${folder} was written by a newer crosscot. Upgrade crosscot.`);
  for (const file of files) {
    if (checkImagePath(file)) throw new UsageError(`${location} names "${file}", which is no file of that folder.`);
    yield* readParquet(locate(folder, file)) as AsyncIterable<CleanedRow>;
  }
}
