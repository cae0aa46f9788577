import { NONE_OF_THE_CHOICES, PHOTOS_ROOT, type Question, SYNTHETIC_ROOT } from "../sample/question.ts";
import { randomFrom } from "../seeded.ts";
import { asPair } from "./abstention.ts";
import { type Cut, pick } from "./cut.ts";
import { cutOnAnyCore } from "./cut-photo.ts";
import { generatedPath } from "./generated-path.ts";
import { FAMILIES, type PuzzleOrder } from "./orders.ts";
import { MIN_SIDE } from "./parent.ts";
import { drawPhotos } from "./photo-ring.ts";
import { type PhotoSet, recentPhoto } from "./recent-photos.ts";
import { STEMS } from "./wording.ts";

/** Raise it with any change to the puzzle that an order and a photo give: runs remember puzzles under it. */
export const PUZZLE_FORMAT = 1;

/** Photos that one order tries before it is given up. Where there are fewer, each is tried again. */
const TRIES = 64;
const ROUNDS = 8;

/** After this many failures in a row, the photos plainly do not suit a family. */
export const GIVE_UP_AFTER = 16;

export type PuzzleContext = PhotoSet & { seed: number };

export type Puzzle = { questions: Question[]; files: { path: string; bytes: Uint8Array }[] };

/** A photo to cut from. A later `round` cuts the same photo in other places. */
export type Try = { path: string; round: number };

/** The photos that an order tries, until one serves. */
export function* triesFor(order: PuzzleOrder, seed: number, photos: readonly string[]): Generator<Try> {
  for (let round = 0, tries = 0; round < ROUNDS; round++) {
    for (const path of drawPhotos(photos, randomFrom("photo", seed, order.family, order.index, round))) {
      if (++tries > TRIES) return;
      yield { path, round };
    }
  }
}

/** One question, or an abstention pair, with its pictures. Undefined where this photo does not serve. */
export async function puzzleFrom(
  order: PuzzleOrder,
  { path, round }: Try,
  context: PuzzleContext,
): Promise<Puzzle | undefined> {
  const { seed } = context;
  const photo = await recentPhoto(path, context);
  const cut = photo && (await cutOnAnyCore({ order, seed, round, photo }));
  return cut && assemble(order, seed, path, cut);
}

/** The same from the first photo that serves, if any does. */
export async function makePuzzle(order: PuzzleOrder, context: PuzzleContext): Promise<Puzzle | undefined> {
  for (const next of triesFor(order, context.seed, context.photos)) {
    const puzzle = await puzzleFrom(order, next, context);
    if (puzzle) return puzzle;
  }
  return undefined;
}

function assemble(order: PuzzleOrder, seed: number, parent: string, cut: Cut): Puzzle {
  const { uid, family, right, none } = order;
  const paths = new Map(
    [...new Set(cut.flatMap(({ images }) => images))].map((bytes) => [bytes, generatedPath(bytes)]),
  );
  const stem = pick(randomFrom("stem", seed, family, order.index), STEMS[family]);
  const questions = cut.map(
    ({ options, images, parameters }): Question => ({
      uid,
      origin: `synthetic.${family}:${order.index + 1}`,
      category: FAMILIES[family].category,
      source: `synthetic_${family}`,
      taskFamily: `synthetic_${family}`,
      images: images.map((bytes) => ({ root: SYNTHETIC_ROOT, path: paths.get(bytes) as string })),
      stem,
      options: none === undefined ? options : options.toSpliced(none, 0, NONE_OF_THE_CHOICES),
      gold: { kind: "option", index: none !== undefined && right >= none ? right + 1 : right },
      synthesis: { parent: { root: PHOTOS_ROOT, path: parent }, parameters },
    }),
  );
  const [answerable, twin] = questions;
  return {
    questions: answerable && twin ? asPair(answerable, twin) : questions,
    files: [...paths].map(([bytes, path]) => ({ path, bytes })),
  };
}

/** `photos` is how many were listed. The other two count those that `loadPhoto` refused, where that is known. */
export type Shortfall = { wanted: number; made: number; photos: number; contaminated?: number; unreadable?: number };

export function shortfallMessage({ wanted, made, photos, contaminated, unreadable }: Shortfall): string {
  const refused = [contaminated && `${contaminated} contaminated`, unreadable && `${unreadable} unreadable`];
  const counts = [`${photos} found`, ...refused.filter(Boolean)].join(", ");
  return (
    `synthetic: too few usable photos (${counts}): only ${made} of ${wanted} puzzles could be made. ` +
    `A photo must be readable, no copy of a benchmark image, at least ${MIN_SIDE} pixels each way, and neither flat ` +
    "nor a repeating pattern. Point synthetic.photos at more detailed photos, or lower the counts."
  );
}
