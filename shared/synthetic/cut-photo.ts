import { LRUCache } from "lru-cache";
import { discard } from "../images/discard.ts";
import { randomFrom } from "../seeded.ts";
import { threaded } from "../threads.ts";
import { cutCorrespondence } from "./correspondence.ts";
import type { Cut } from "./cut.ts";
import { cutJigsaw } from "./jigsaw.ts";
import { cutMirbJigsaw } from "./mirb-jigsaw.ts";
import type { PuzzleOrder } from "./orders.ts";
import { openParent, type Parent } from "./parent.ts";
import { FEW_PHOTOS, type Photo } from "./recent-photos.ts";

const CUTTERS = { jigsaw: cutJigsaw, mirb_jigsaw: cutMirbJigsaw, correspondence: cutCorrespondence };
/** A refused cut costs far less than decoding the next photo. */
const CUTS_A_PHOTO = 24;

/** A small set of photos is decoded once, however many puzzles it gives. */
const parents = new LRUCache<string, Promise<Parent | undefined>>({ max: FEW_PHOTOS });

type Job = { order: PuzzleOrder; seed: number; round: number; photo: Photo };

async function cutParent(parent: Parent, { order, seed, round }: Job): Promise<Cut | undefined> {
  const frame = { width: parent.raster.width, height: parent.raster.height };
  const random = randomFrom("cut", seed, order.family, order.index, round);
  for (let attempt = 0; attempt < CUTS_A_PHOTO; attempt++) {
    const cut = await CUTTERS[order.family](parent, order, random);
    if (cut) return cut.map((question) => ({ ...question, parameters: { frame, ...question.parameters } }));
  }
  return undefined;
}

/** Undefined where the photo gives no puzzle with exactly one answer. */
export async function cutPhoto(job: Job): Promise<Cut | undefined> {
  const { id, bytes, kept } = job.photo;
  const opening = (kept && parents.get(id)) || openParent(bytes);
  if (kept) parents.set(id, opening);
  const parent = await opening;
  const cut = parent && (await cutParent(parent, job));
  if (parent && !kept) discard(parent.raster.data);
  return cut;
}

export const cutOnAnyCore: typeof cutPhoto = threaded(import.meta.url, cutPhoto);
