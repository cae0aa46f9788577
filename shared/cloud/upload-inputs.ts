import { isS3 } from "../backends/blobs.ts";
import { puzzleCount } from "../config/puzzle-count.ts";
import { getOrAdd } from "../get-or-add.ts";
import { inputItems } from "../run/ingest.ts";
import { listPhotos } from "../run/parent-photos.ts";
import type { Run } from "../run/run.ts";
import { isOrder } from "../run/shard-files.ts";
import { parentToCheck } from "../run/source-parents.ts";
import { isRejection } from "../sample/drop.ts";
import { type ImageRef, PHOTOS_ROOT, type Roots } from "../sample/question.ts";
import { sourceFiles } from "../sources/source-files.ts";
import { triesFor } from "../synthetic/make-puzzle.ts";
import { PictureMirror } from "./picture-mirror.ts";
import { type Upload, uploadEach, uploadFiles } from "./upload-files.ts";

/** With every photo that an order might try. The draw is by consistent hashing, so leaving out the rest changes none. */
async function* referencedPictures(run: Run, photos: string[]): AsyncGenerator<ImageRef> {
  const parents = new Set<string>();
  for await (const item of inputItems(run)) {
    if (isRejection(item)) continue;
    if (!isOrder(item)) yield* item.images.concat(parentToCheck(run.roots, item) ?? []);
    else if (parents.size < photos.length)
      for (const { path } of triesFor(item, run.config.seed, photos)) parents.add(path);
  }
  for (const path of parents) yield { root: PHOTOS_ROOT, path };
}

async function uploadPictures(run: Run, upload: Upload): Promise<Roots> {
  const isLocal = (root: string): boolean => run.roots[root]?.some((location) => !isS3(location)) ?? false;
  if (!Object.keys(run.roots).some(isLocal)) return run.roots;
  const photos = puzzleCount(run.config.synthetic) > 0 && isLocal(PHOTOS_ROOT) ? await listPhotos(run) : [];
  const listed = new Set(photos);
  const mirrors = new Map<string, Promise<PictureMirror>>();
  async function open(root: string): Promise<PictureMirror> {
    const mirror = new PictureMirror(root, run.roots[root] ?? [], upload);
    // The Lambdas draw from whatever the photos' mirror holds, so a photo that is gone here must go there too.
    await mirror.open(root === PHOTOS_ROOT ? (path) => listed.has(path) : undefined);
    return mirror;
  }
  await uploadEach(referencedPictures(run, photos), async ({ root, path }) => {
    if (isLocal(root)) await (await getOrAdd(mirrors, root, () => open(root))).sync(path);
  });
  const roots: Roots = {};
  for (const [root, locations] of Object.entries(run.roots)) {
    roots[root] = (await (await mirrors.get(root))?.close()) ?? locations.filter(isS3);
  }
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
