import { rename } from "node:fs/promises";
import { basename } from "node:path";
import { blobs, isS3, joined, locate } from "../backends/blobs.ts";
import { CrosscotError, UsageError } from "../errors.ts";
import { saveEditedCard } from "../export/card-seal.ts";
import { count } from "../figures.ts";
import { FILES, parquetName } from "../layout/dataset-files.ts";
import { checkFree, openOutFolder } from "../layout/out-folder.ts";
import { checkpointIn, readCheckpoint } from "./checkpoint.ts";
import { cleanCard } from "./clean-card.ts";
import type { CleanJob } from "./clean-job.ts";
import { type CleanReport, cleanReport } from "./clean-report.ts";
import type { Tally } from "./tally.ts";

const ONE_FILE = "train.parquet";

export async function checkCleanOut(out: string): Promise<void> {
  await checkFree(out, "clean", [ONE_FILE, FILES.dropped, FILES.card, FILES.report]);
}

/** Moves a finished job's files to `out`, in place of an earlier clean's, and removes the job's folder. */
export async function publishCleaned(job: CleanJob, out: string): Promise<CleanReport> {
  const { folder } = job;
  const state = await readCheckpoint(folder);
  if (!state?.done) throw new CrosscotError(`${folder} holds no finished work. Run the command again.`);
  const mistake = mistakeIn(state.tally, job);
  if (mistake) {
    await blobs.remove(folder);
    throw new UsageError(mistake);
  }
  const { parts, drops } = state;
  const files = parts.map((_, index) => (parts.length > 1 ? basename(parquetName(index, parts.length)) : ONE_FILE));
  const report = cleanReport(job, state.tally, files);
  const target = openOutFolder(out, "clean", FILES.report);
  await target.claim([...files, FILES.dropped, FILES.card]);
  await saveEditedCard(out);
  await blobs.remove(locate(out, FILES.card));

  // Embedded pictures can fill most of a disk, so they are moved where they can be. The checkpoint is then void.
  const moves = !isS3(folder) && !isS3(out);
  if (moves) await blobs.remove(checkpointIn(folder));
  for (const [index, part] of parts.entries()) {
    const file = locate(out, files[index] as string);
    await (moves ? rename(locate(folder, part), file) : blobs.write(file, joined(folder, [{ path: part }])));
  }
  await blobs.write(
    locate(out, FILES.dropped),
    joined(
      folder,
      drops.map((path) => ({ path })),
    ),
  );
  await blobs.write(locate(out, FILES.card), cleanCard(report));
  await target.finish(`${JSON.stringify(report, null, 2)}\n`);
  await blobs.remove(folder);
  return report;
}

/** The wrong file or image root must not replace a good dataset with an empty one. */
function mistakeIn({ ingested, kept, dropped, missing, firstMalformed }: Tally, job: CleanJob): string | undefined {
  if (ingested === 0) return `${job.source} holds no records.`;
  if (dropped.malformed_row === ingested) {
    return `No record could be read. ${firstMalformed}. Expected UTF-8 JSONL, or a JSON array, of {id, image, conversations}.`;
  }
  if (kept > 0 || !dropped.missing_image) return undefined;
  return (
    `No row is left, and ${count(dropped.missing_image, "picture")} could not be found in ${job.images.join(", ")}. ` +
    `--images must hold the records' paths, such as those in "${missing[0]?.[0]}/".`
  );
}
