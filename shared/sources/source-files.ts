import { blobs, locate } from "../backends/blobs.ts";
import { FILES, SYNTH_FILES } from "../layout/dataset-files.ts";

const SPLIT = {
  train: /(?:^|[/_-])train(?:ing)?(?![a-z])/i,
  heldOut: /(?:^|[/_-])(?:test|val|valid|validation|dev|eval)(?![a-z])/i,
};

/** The files that reading the folder `location` needs, relative to it. Empty if it is a file. */
export async function sourceFiles(location: string): Promise<string[]> {
  for (const name of [FILES.rows, SYNTH_FILES.rows]) if (await blobs.stat(locate(location, name))) return [name];
  const files: string[] = [];
  for await (const path of blobs.list(location)) {
    if (/\.parquet$/i.test(path) && !/(?:^|\/)\./.test(path)) files.push(path);
  }
  // A download from the Hub holds every split, and test rows must not slip into training data.
  const hasTrain = files.some((path) => SPLIT.train.test(path));
  return files.filter((path) => !hasTrain || !SPLIT.heldOut.test(path));
}
