import pMap from "p-map";
import { readJson, writeJson } from "../backends/blobs.ts";
import type { Finding } from "../decontamination/examine-image.ts";
import { inspectImage } from "../images/inspect.ts";
import { type Drop, isRejection } from "../sample/drop.ts";
import { type Question, SYNTHETIC_ROOT } from "../sample/question.ts";
import type { CheckedImage, Sample } from "../sample/sample.ts";
import { digest } from "../seeded.ts";
import type { PuzzleOrder } from "../synthetic/orders.ts";
import { shuffleOptions } from "../teaching/shuffle.ts";
import { THREADS } from "../threads.ts";
import { type ImageCheck, imageChecker } from "./check-image.ts";
import { photoLoader, type RefusedPhotos } from "./parent-photos.ts";
import { keepPicture, type Run } from "./run.ts";
import { fileOf, type Session } from "./session.ts";
import { type InputShard, inputFile, isOrder, PHOTOS_FILE, type PreparedShard, preparedFile } from "./shard-files.ts";

const SAMPLES_AT_ONCE = 64;

/** The list of parent photos is read once a process. */
const photoLists = new WeakMap<Run, string[]>();

async function prepareQuestion(question: Question, seed: number, check: ImageCheck): Promise<Sample | Drop> {
  const { uid, source, origin } = question;
  const images: CheckedImage[] = [];
  const checked = await Promise.all(question.images.map(async (image) => ({ image, verdict: await check(image) })));
  for (const { image, verdict } of checked) {
    if (!isRejection(verdict)) {
      images.push({ ...image, ...verdict });
      continue;
    }
    const { reason, detail, match } = verdict;
    return { uid, source, reason, detail: `${origin}: ${detail}`, question, copy: match && { image, match } };
  }
  const shown = shuffleOptions({ ...question, images }, seed);
  return {
    ...shown,
    key: digest(
      shown.stem,
      shown.options,
      images.map(({ id }) => id),
    ),
  };
}

/** Makes one shard's puzzles. Undefined for an order that no photo serves, or of a family that keeps failing. */
async function puzzleMaker(
  session: Session,
  check: ImageCheck,
  refused: RefusedPhotos,
): Promise<(order: PuzzleOrder) => Promise<(Sample | Drop)[] | undefined>> {
  const { run } = session;
  const { seed } = run.config;
  const { GIVE_UP_AFTER, makePuzzle } = await import("../synthetic/make-puzzle.ts");
  const photos = photoLists.get(run) ?? (await readJson<string[]>(fileOf(session, PHOTOS_FILE)));
  photoLists.set(run, photos);
  const context = { seed, photos, loadPhoto: photoLoader(run, check, refused) };
  const failures = new Map<string, number>();
  return async (order) => {
    const failed = (): number => failures.get(order.family) ?? 0;
    const puzzle = failed() < GIVE_UP_AFTER ? await makePuzzle(order, context) : undefined;
    failures.set(order.family, puzzle ? 0 : failed() + 1);
    if (!puzzle) return undefined;
    // The pictures are cut from a photo that has passed the checks, so they need only measuring.
    const facts = new Map<string, Finding>();
    await pMap(puzzle.files, async ({ path, bytes }) => {
      await keepPicture(run, { root: SYNTHETIC_ROOT, path }, bytes);
      facts.set(path, await inspectImage(Buffer.from(bytes), { decode: false }));
    });
    const measured: ImageCheck = async ({ path }) => facts.get(path) as Finding;
    return Promise.all(puzzle.questions.map((question) => prepareQuestion(question, seed, measured)));
  };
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
  const preparePuzzle = source === undefined ? await puzzleMaker(session, check, refused) : undefined;
  const prepared = await pMap(
    items,
    async (item) => {
      if (signal?.aborted) return undefined;
      if (isOrder(item)) return preparePuzzle?.(item);
      return [isRejection(item) ? item : await prepareQuestion(item, run.config.seed, check)];
    },
    { concurrency: source === undefined ? THREADS * 3 : SAMPLES_AT_ONCE },
  );
  if (signal?.aborted) return false;
  const unmade = prepared.filter((entries) => !entries).length;
  const result: PreparedShard = { source, entries: prepared.flatMap((entries) => entries ?? []), unmade, refused };
  await writeJson(fileOf(session, preparedFile(shard)), result);
  return true;
}
