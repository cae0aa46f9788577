import pMap from "p-map";
import { readJson } from "../backends/blobs.ts";
import { coalesce } from "../coalesce.ts";
import { inspectImage } from "../images/inspect.ts";
import { isRejection } from "../sample/drop.ts";
import { SYNTHETIC_ROOT } from "../sample/question.ts";
import type { CheckedImage, CheckedQuestion } from "../sample/sample.ts";
import { digest } from "../seeded.ts";
import { GIVE_UP_AFTER, PUZZLE_FORMAT, type Puzzle, puzzleFrom, type Try, triesFor } from "../synthetic/make-puzzle.ts";
import type { PuzzleOrder } from "../synthetic/orders.ts";
import type { ImageCheck } from "./check-image.ts";
import { photoChecker, photoLoader, type RefusedPhotos } from "./parent-photos.ts";
import { isKept, keepPicture, type Run } from "./run.ts";
import { fileOf, type Session } from "./session.ts";
import { PHOTOS_FILE } from "./shard-files.ts";

/** The list of parent photos is read once a process. */
const photoLists = new WeakMap<Run, string[]>();

/** The pictures are cut from a photo that has passed the checks, so they need only measuring. */
async function keep(run: Run, { questions, files }: Puzzle): Promise<CheckedQuestion[]> {
  const images = await pMap(files, async ({ path, bytes }) => {
    const image = { root: SYNTHETIC_ROOT, path };
    await keepPicture(run, image, bytes);
    const facts = await inspectImage(bytes, { decode: false });
    if (isRejection(facts)) throw new Error(`The generated picture ${path} is unusable: ${facts.detail}`);
    return { ...image, ...facts };
  });
  return questions.map((question) => ({
    ...question,
    images: question.images.map(({ path }) => images.find((image) => image.path === path) as CheckedImage),
  }));
}

async function areKept(run: Run, questions: CheckedQuestion[]): Promise<boolean> {
  const images = questions.flatMap((question) => question.images);
  return (await pMap(images, (image) => isKept(run, image, image.bytes))).every(Boolean);
}

/**
 * Makes one shard's puzzles. Undefined for an order that no photo serves, or of a family that keeps failing.
 * A puzzle is remembered, so a later run neither cuts it again nor, with another JPEG encoder, pays for it again.
 */
export async function puzzleMaker(
  session: Session,
  check: ImageCheck,
  refused: RefusedPhotos,
): Promise<(order: PuzzleOrder) => Promise<CheckedQuestion[] | undefined>> {
  const { run } = session;
  const { state } = session.backend;
  const { seed } = run.config;
  const photos = photoLists.get(run) ?? (await readJson<string[]>(fileOf(session, PHOTOS_FILE)));
  photoLists.set(run, photos);
  const checkPhoto = photoChecker(check, refused);
  const context = { seed, photos, loadPhoto: photoLoader(run, checkPhoto) };
  const recall = coalesce((keys: string[]) => state.get<CheckedQuestion[]>(keys));

  /** No questions where this photo does not serve. */
  async function recallOrCut(order: PuzzleOrder, next: Try): Promise<CheckedQuestion[]> {
    const id = await checkPhoto(next.path);
    if (!id) return [];
    const key = `puzzle/${digest(PUZZLE_FORMAT, seed, order, next, id)}`;
    const known = await recall(key);
    if (known && (await areKept(run, known.value))) return known.value;
    const puzzle = await puzzleFrom(order, next, context);
    const questions = puzzle ? await keep(run, puzzle) : [];
    await state.put(key, questions, known?.version ?? 0);
    return questions;
  }

  const failures = new Map<string, number>();
  return async (order) => {
    const failed = (): number => failures.get(order.family) ?? 0;
    for (const next of failed() < GIVE_UP_AFTER ? triesFor(order, seed, photos) : []) {
      const questions = await recallOrCut(order, next);
      if (questions.length === 0) continue;
      failures.set(order.family, 0);
      return questions;
    }
    failures.set(order.family, failed() + 1);
    return undefined;
  };
}
