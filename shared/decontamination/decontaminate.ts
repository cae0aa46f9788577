import { pMapIterable } from "p-map";
import { blobs, locate } from "../backends/blobs.ts";
import { locateReferences } from "../config/benchmarks.ts";
import { DigestMap } from "../digest-map.ts";
import { UsageError } from "../errors.ts";
import { isRejection, type Match } from "../sample/drop.ts";
import { digestBytes } from "../seeded.ts";
import { PICTURES_AT_ONCE } from "./decode-picture.ts";
import { findCopy } from "./find-copy.ts";
import { type Found, readPictures } from "./read-pictures.ts";
import { buildIndex } from "./reference-index.ts";

/** Paths are relative to the working folder, or `s3://`. */
export type DecontaminateOptions = {
  /** What to check: a picture, a folder, an archive, or a JSON, JSONL, CSV, TSV or Parquet dataset. */
  path: string;
  /** References of the same kinds, or the names blink, muirbench, mirb and mantis-eval. */
  against: readonly string[];
  /** Default: robust. */
  rule?: Match["rule"];
  /** Gets one JSON line a match. */
  out: string;
  /** Folders or archives that hold the pictures whose paths the dataset gives. Default: beside the dataset. */
  images?: readonly string[];
  /** Where the index and downloaded benchmarks are kept. Default: `.crosscot/references`. */
  cache?: string;
  onProgress?: (text: string) => void;
};

export type DecontaminateResult = {
  /** Pictures that were compared with the references. */
  checked: number;
  matches: number;
  /** Pictures that were not, so that nothing is known of them. */
  unreadable: { image: string; problem: string }[];
  benchmarks: { name: string; images: number }[];
};

type Verdict = Awaited<ReturnType<typeof findCopy>>;

/** `findCopy`, once for each distinct file. Nearly all are clean, and those are remembered in a few bytes each. */
function checker(index: string, rule: Match["rule"]): (found: Found) => Promise<{ image: string; verdict: Verdict }> {
  const clean = new DigestMap();
  const others = new Map<string, Promise<Verdict>>();
  return async (found) => {
    const image = found.name;
    if ("problem" in found) return { image, verdict: { reason: "corrupt_image", detail: found.problem } };
    const id = digestBytes(found.bytes);
    if (clean.get(id)) return { image, verdict: {} };
    const pending = others.get(id) ?? findCopy({ index, rule, bytes: found.bytes });
    others.set(id, pending);
    const verdict = await pending;
    if (!isRejection(verdict) && !verdict.match) {
      clean.set(id, 1);
      others.delete(id);
    }
    return { image, verdict };
  };
}

async function* startingWith<T>(first: T, rest: AsyncIterable<T>): AsyncGenerator<T> {
  yield first;
  yield* rest;
}

/** Lists the pictures at `path` that are copies of a reference's. The result is clean only if none is `unreadable`. */
export async function decontaminate(options: DecontaminateOptions): Promise<DecontaminateResult> {
  const { rule = "robust", onProgress } = options;
  const at = (path: string) => locate(".", path);
  const [path, out] = [at(options.path), at(options.out)];
  const against = locateReferences(options.against, at);
  if (against.length === 0) throw new UsageError("No reference was given, so there is nothing to check against.");
  if ([path, ...against].includes(out)) throw new UsageError(`${out} is an input. Write the matches to another file.`);
  for await (const _ of blobs.list(out)) throw new UsageError(`${out} is a folder. Name a file for the matches.`);

  // A wrong path shows now, not after the benchmarks are downloaded.
  const pictures = readPictures(path, options.images?.map(at));
  const first = await pictures.next();
  if (first.done) throw new UsageError(`${path} holds no images, and names none.`);

  const references = await buildIndex({ against, rule }, at(options.cache ?? ".crosscot/references"), onProgress);
  const result: DecontaminateResult = { checked: 0, matches: 0, unreadable: [], benchmarks: references.benchmarks };
  const check = checker(references.location, rule);
  const verdicts = pMapIterable(startingWith(first.value, pictures), check, { concurrency: PICTURES_AT_ONCE });

  async function* lines(): AsyncGenerator<string> {
    for await (const { image, verdict } of verdicts) {
      if (isRejection(verdict)) {
        result.unreadable.push({ image, problem: verdict.detail });
        continue;
      }
      result.checked++;
      onProgress?.(`Checked ${result.checked} images: ${result.matches} matched`);
      if (!verdict.match) continue;
      result.matches++;
      const { image: match, distance, benchmark, pixelDifference, correlation } = verdict.match;
      const line = { image, match, distance, rule, benchmark, pixel_difference: pixelDifference, correlation };
      yield `${JSON.stringify(line)}\n`;
    }
  }
  await blobs.write(out, lines());
  return result;
}
