import pMap from "p-map";
import { readJson, writeJson } from "../backends/blobs.ts";
import { type Drop, isRejection } from "../sample/drop.ts";
import type { Question } from "../sample/question.ts";
import type { CheckedImage, CheckedQuestion, Sample } from "../sample/sample.ts";
import { digest } from "../seeded.ts";
import { shuffleOptions } from "../teaching/shuffle.ts";
import { THREADS } from "../threads.ts";
import { type ImageCheck, imageChecker } from "./check-image.ts";
import type { RefusedPhotos } from "./parent-photos.ts";
import type { Run } from "./run.ts";
import { fileOf, type Session } from "./session.ts";
import { type InputShard, inputFile, isOrder, type PreparedShard, preparedFile } from "./shard-files.ts";
import { parentToCheck } from "./source-parents.ts";

const SAMPLES_AT_ONCE = 64;
/** Enough to keep every core cutting while other puzzles are stored. */
const PUZZLES_AT_ONCE = Math.max(8, THREADS * 3);
const FIND_PARENT = ". It must be checked against the benchmarks: name its folder in synthetic.photos";

function sampleOf(question: CheckedQuestion, seed: number): Sample {
  const shown = shuffleOptions(question, seed);
  const ids = shown.images.map(({ id }) => id);
  return { ...shown, key: digest(shown.stem, shown.options, ids) };
}

async function prepareQuestion(run: Run, question: Question, check: ImageCheck): Promise<Sample | Drop> {
  const { uid, source, origin } = question;
  const parent = parentToCheck(run.roots, question);
  const toCheck = parent ? [...question.images, parent] : question.images;
  const checked = await Promise.all(toCheck.map(async (image) => ({ image, verdict: await check(image) })));
  const images: CheckedImage[] = [];
  for (const { image, verdict } of checked) {
    if (!isRejection(verdict)) {
      if (image !== parent) images.push({ ...image, ...verdict });
      continue;
    }
    const { reason, match } = verdict;
    const advice = reason === "missing_image" ? FIND_PARENT : "";
    const detail = image === parent ? `its parent photo ${verdict.detail}${advice}` : verdict.detail;
    return { uid, source, reason, detail: `${origin}: ${detail}`, question, copy: match && { image, match } };
  }
  return sampleOf({ ...question, images }, run.config.seed);
}

/**
 * Makes a shard's puzzles, checks and decontaminates its pictures, and shuffles its options. False if `signal`
 * stopped it short; the pictures that it had checked by then are remembered.
 */
export async function prepareShard(session: Session, shard: string | number, signal?: AbortSignal): Promise<boolean> {
  const { run, backend } = session;
  const { source, items } = await readJson<InputShard>(fileOf(session, inputFile(shard)));
  const check = imageChecker(run, backend.state);
  const refused: RefusedPhotos = {};
  const makePuzzle =
    source === undefined
      ? await (await import("./prepare-puzzles.ts")).puzzleMaker(session, check, refused)
      : undefined;
  const prepared = await pMap(
    items,
    async (item) => {
      if (signal?.aborted) return undefined;
      if (isOrder(item)) return (await makePuzzle?.(item))?.map((question) => sampleOf(question, run.config.seed));
      return [isRejection(item) ? item : await prepareQuestion(run, item, check)];
    },
    { concurrency: makePuzzle ? PUZZLES_AT_ONCE : SAMPLES_AT_ONCE },
  );
  if (signal?.aborted) return false;
  const unmade = prepared.filter((entries) => !entries).length;
  const result: PreparedShard = { source, entries: prepared.flatMap((entries) => entries ?? []), unmade, refused };
  await writeJson(fileOf(session, preparedFile(shard)), result);
  return true;
}
