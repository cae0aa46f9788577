import { isS3 } from "../backends/blobs.ts";
import { puzzleCount } from "../config/puzzle-count.ts";
import { inputItems } from "../run/ingest.ts";
import { listPhotos } from "../run/parent-photos.ts";
import type { Run } from "../run/run.ts";
import { isOrder } from "../run/shard-files.ts";
import { isRejection } from "../sample/drop.ts";
import type { ImageRef, Roots } from "../sample/question.ts";
import { PHOTOS_ROOT } from "../sample/question.ts";
import { sourceFiles } from "../sources/source-files.ts";
import { makePuzzle } from "../synthetic/make-puzzle.ts";
import type { PuzzleOrder } from "../synthetic/orders.ts";
import { PictureMirror } from "./picture-mirror.ts";
import { type Upload, uploadEach, uploadFiles } from "./upload-files.ts";

/** Adds every photo that an order might try. The draw is by consistent hashing, so leaving out the rest changes none. */
async function addCandidates(order: PuzzleOrder, run: Run, photos: string[], chosen: Set<string>): Promise<void> {
  if (chosen.size === photos.length) return;
  await makePuzzle(order, { seed: run.config.seed, photos, loadPhoto: async (path) => void chosen.add(path) });
}

async function* referencedPictures(run: Run, photos: string[]): AsyncGenerator<ImageRef> {
  const parents = new Set<string>();
  for await (const item of inputItems(run)) {
    if (isOrder(item)) await addCandidates(item, run, photos, parents);
    else if (!isRejection(item)) yield* item.images;
  }
  for (const path of parents) yield { root: PHOTOS_ROOT, path };
}

async function uploadPictures(run: Run, upload: Upload): Promise<Roots> {
  const roots: Roots = { ...run.roots, ...(puzzleCount(run.config.synthetic) === 0 && { [PHOTOS_ROOT]: [] }) };
  const local = Object.entries(roots).filter(([, locations]) => !locations.every(isS3));
  if (local.length === 0) return roots;
  const mirrors = new Map(local.map(([name, locations]) => [name, new PictureMirror(name, locations, upload)]));
  const photos = mirrors.has(PHOTOS_ROOT) ? await listPhotos(run) : [];
  const listed = new Set(photos);
  // The Lambdas draw from whatever the photos' mirror holds, so a photo that is gone here must go there too.
  for (const [name, mirror] of mirrors)
    await mirror.open(name === PHOTOS_ROOT ? (path) => listed.has(path) : undefined);
  await uploadEach(referencedPictures(run, photos), async ({ root, path }) => mirrors.get(root)?.sync(path));
  for (const [name, mirror] of mirrors) roots[name] = await mirror.close();
  return roots;
}

/** Sends what a run will read and S3 lacks, and returns the run as the Lambdas must see it. */
export async function uploadInputs(run: Run, upload: Upload): Promise<Run> {
  const roots = await uploadPictures(run, upload);
  const files: Run["files"] = {};
  for (const [name, file] of Object.entries(run.files)) files[name] = await uploadFiles(file, upload, sourceFiles);
  const references = run.references && {
    ...run.references,
    location: await uploadFiles(run.references.location, upload),
  };
  return { ...run, roots, files, references };
}
