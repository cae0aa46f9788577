import { basename } from "node:path";
import { blobs, locate } from "../backends/blobs.ts";
import { locateReferences } from "../config/benchmarks.ts";
import { LEAK_PHRASES } from "../config/schema.ts";
import { UsageError } from "../errors.ts";
import type { CleanJob, CleanOptions } from "./clean-job.ts";
import { checkCleanOut } from "./publish-cleaned.ts";

const DEFAULT_FILE_MB = 500;

/** Checks the options and what they name, and indexes the benchmarks, before any record is read. */
export async function planClean(options: CleanOptions): Promise<CleanJob> {
  const { against = [], rule = "robust", fileMb = DEFAULT_FILE_MB } = options;
  const here = (path: string): string => locate(process.cwd(), path);
  const input = here(options.input);
  const images = (options.images ?? []).map(here);
  const leakPhrases = [...new Set(options.leakPhrases ?? LEAK_PHRASES)];
  if (!(fileMb > 0 && Number.isFinite(fileMb))) throw new UsageError("--file-mb must be a number above 0.");
  if (leakPhrases.some((phrase) => phrase.trim() === "")) throw new UsageError("A leak phrase cannot be empty.");
  if (against.length > 0 && images.length === 0) throw new UsageError("--against compares pictures: add --images.");
  if (!(await blobs.stat(input))) throw new UsageError(`${input} does not exist, or is a folder. Name train.jsonl.`);
  for (const root of images) await (await import("../files/shelf.ts")).shelfAt(root);
  await checkCleanOut(options.out);

  const folder = locate(options.out, ".crosscot-clean");
  const job: CleanJob = {
    input,
    source: basename(input),
    images,
    leakPhrases,
    fileBytes: fileMb * 1e6,
    folder,
  };
  if (against.length === 0) return job;
  const { buildIndex } = await import("../decontamination/reference-index.ts");
  const benchmarks = locateReferences(against, here);
  const index = await buildIndex({ against: benchmarks, rule }, here(".crosscot/references"), options.onProgress);
  return { ...job, references: { ...index, rule } };
}
