import pMap from "p-map";
import { readImage } from "../files/image-root.ts";
import { LIMITS } from "../limits.ts";
import { isRejection, type Match } from "../sample/drop.ts";
import type { ImageRef } from "../sample/question.ts";
import type { ImageFacts, Outcome } from "../sample/sample.ts";
import type { RunFacts } from "./run-facts.ts";
import { type Pictures, questionOf } from "./sample-card.ts";

const THUMBNAIL_BYTES = 20_000;
const WHOLE_FILE_BYTES = 250_000;
const READS_AT_ONCE = 8;

/** Reading these pictures again would fail, or be as slow as what they were refused for. */
const UNREADABLE = new Set(["image_url", "image_outside_root", "oversized_image", "too_many_images"]);

/** `mime` is set where the file goes into the page as it is. */
type Wanted = { picture: (ImageRef | Match) & Partial<ImageFacts>; uses: number; mime?: string };

/** The pictures that a sample's card shows, one for each place. */
export function picturesOf(outcome: Outcome): (ImageRef | Match)[] {
  const images = questionOf(outcome)?.images ?? [];
  if (!isRejection(outcome)) return images;
  if (UNREADABLE.has(outcome.reason)) return [];
  return outcome.copy ? [...images, outcome.copy.image, outcome.copy.match] : images;
}

function keyOf(picture: ImageRef | Match): string {
  return JSON.stringify("root" in picture ? [picture.root, picture.path] : [picture.benchmark, picture.image, 0]);
}

async function read(run: RunFacts, picture: ImageRef | Match): Promise<Buffer | undefined> {
  if ("root" in picture) return readImage(run.roots, picture);
  const { referenceThumbnail } = await import("../decontamination/reference-thumbnail.ts");
  return run.references && referenceThumbnail(run.references.location, picture);
}

/** A JPEG of at most `allowance` bytes. */
async function shrink(bytes: Buffer, allowance: number): Promise<Buffer | undefined> {
  const { sharp } = await import("../images/sharp.ts");
  // A photo takes about a fifth of a byte a pixel at this quality. Noise takes more, and gets another try.
  for (let side = Math.round(Math.sqrt(allowance * 5)); side >= 16; side >>= 1) {
    const small = await sharp(bytes, { autoOrient: true, limitInputPixels: LIMITS.imagePixels })
      .resize(side, side, { fit: "inside", withoutEnlargement: true, kernel: "linear" })
      .flatten({ background: "white" })
      .jpeg({ quality: 70, optimiseCoding: false })
      .toBuffer();
    if (small.length <= allowance) return small;
  }
  return undefined;
}

async function dataUrl(run: RunFacts, { picture, mime }: Wanted, allowance: number): Promise<string | undefined> {
  const bytes = await read(run, picture);
  if (!bytes) return undefined;
  if (mime && bytes.length === picture.bytes) return `data:${mime};base64,${bytes.toString("base64")}`;
  const small = await shrink(bytes, allowance);
  return small && `data:image/jpeg;base64,${small.toString("base64")}`;
}

/** A picture that cannot be read is left out: the page must not stand between a paid run and its dataset. */
export async function loadPictures(run: RunFacts, outcomes: readonly Outcome[], totalBytes: number): Promise<Pictures> {
  const places = outcomes.flatMap(picturesOf);
  const wanted = new Map<string, Wanted>();
  for (const picture of places) {
    const earlier = wanted.get(keyOf(picture));
    if (earlier) earlier.uses++;
    else wanted.set(keyOf(picture), { picture, uses: 1 });
  }
  // Every place has room for a thumbnail. What is left lets files go in as they are, at a hundredth of the CPU.
  const allowance = Math.min(THUMBNAIL_BYTES, totalBytes / places.length);
  let spare = totalBytes - allowance * places.length;
  for (const entry of wanted.values()) {
    const { mime, bytes = 0 } = entry.picture;
    const extra = (bytes - allowance) * entry.uses;
    if (!mime || bytes > WHOLE_FILE_BYTES || extra > spare) continue;
    entry.mime = mime;
    spare -= extra;
  }
  const loaded = await pMap(
    wanted,
    async ([key, entry]) => [key, await dataUrl(run, entry, allowance).catch(() => undefined)] as const,
    { concurrency: READS_AT_ONCE },
  );
  const urls = new Map(loaded);
  return (picture) => urls.get(keyOf(picture));
}
