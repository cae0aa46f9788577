import { UsageError } from "../errors.ts";
import { openImageRoot, readImage } from "../files/image-root.ts";
import { type DropReason, isRejection } from "../sample/drop.ts";
import { PHOTOS_ROOT } from "../sample/question.ts";
import type { PhotoSet } from "../synthetic/recent-photos.ts";
import type { ImageCheck } from "./check-image.ts";
import type { Run } from "./run.ts";

export async function listPhotos(run: Run): Promise<string[]> {
  const photos: string[] = [];
  // An archive that cannot be read only means fewer photos to choose from.
  for await (const path of openImageRoot(run.roots[PHOTOS_ROOT] ?? []).list(() => {})) photos.push(path);
  if (photos.length === 0) {
    throw new UsageError(`synthetic.photos: there is no picture in ${run.roots[PHOTOS_ROOT]?.join(", ")}.`);
  }
  return photos.sort();
}

/** Why each photo that a puzzle was to be cut from could not be used, by path. */
export type RefusedPhotos = Record<string, DropReason>;

export function countRefused(refused: RefusedPhotos): { contaminated: number; unreadable: number } {
  const reasons = Object.values(refused);
  const contaminated = reasons.filter((reason) => reason === "contaminated").length;
  return { contaminated, unreadable: reasons.length - contaminated };
}

/** Gives a photo's id if it passes every check. */
type PhotoCheck = (path: string) => Promise<string | undefined>;

/** Notes the photos that fail in `refused`. */
export function photoChecker(check: ImageCheck, refused: RefusedPhotos): PhotoCheck {
  return async (path) => {
    const verdict = await check({ root: PHOTOS_ROOT, path });
    if (!isRejection(verdict)) return verdict.id;
    refused[path] = verdict.reason;
    return undefined;
  };
}

/** Loads a photo only once it has passed every check, since a crop of a benchmark image would escape them. */
export function photoLoader(run: Run, checkPhoto: PhotoCheck): PhotoSet["loadPhoto"] {
  return async (path) => {
    const id = await checkPhoto(path);
    if (!id) return undefined;
    const bytes = await readImage(run.roots, { root: PHOTOS_ROOT, path });
    return bytes && { bytes, id };
  };
}
