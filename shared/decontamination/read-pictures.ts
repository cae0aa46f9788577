import { basename, dirname } from "node:path";
import { pMapIterable, pMapSkip } from "p-map";
import { blobs, locate } from "../backends/blobs.ts";
import { DigestMap } from "../digest-map.ts";
import { UsageError } from "../errors.ts";
import { wholeName } from "../files/archive.ts";
import { DamagedFileError } from "../files/errors.ts";
import { checkImagePath, type ImageRoot, openImageRoot } from "../files/image-root.ts";
import { LIMITS } from "../limits.ts";
import { digest } from "../seeded.ts";
import { imageRootsOf } from "../sources/image-roots.ts";
import { type Mention, recordPictures } from "./record-pictures.ts";

/** `roots` is set for a picture that a record names: `name` is then its path in them. */
export type Found = { name: string; roots?: string[] } & ({ bytes: Uint8Array } | { problem: string });

/** Enough to hide the latency of S3, or of a cold disk. */
const READS_AT_ONCE = 16;
const RECORDS = /\.(jsonl?|ndjson|csv|tsv|parquet)$/i;
/** These hold pictures that cannot be read, and to pass over them would look like a clean result. */
const UNSUPPORTED = /\.(hei[cf]|jxl|jp2|p[bgp]m|dng|arrow|7z|rar)$/i;
/** Hidden files, and what crosscot itself writes about rows that are not in a dataset. */
const NOT_DATA = /(^|\/)(\.|__MACOSX\/|(report\.json|dropped\.jsonl)$)/;

export async function* filesBelow(folder: string, shallow = false): AsyncGenerator<string> {
  for await (const path of blobs.list(folder, { shallow })) if (!NOT_DATA.test(path)) yield path;
}

async function readFrom(root: ImageRoot, path: string, name: string, ifMissing: string): Promise<Found> {
  try {
    const bytes = await root.read(path);
    return bytes ? { name, bytes } : { name, problem: checkImagePath(path)?.detail ?? ifMissing };
  } catch (error) {
    if (error instanceof DamagedFileError) return { name, problem: error.message };
    throw error;
  }
}

function rootPictures(location: string, prefix = ""): AsyncIterable<Found> {
  const root = openImageRoot([location]);
  const read = (path: string) => readFrom(root, path, prefix + path, "it vanished while being read");
  return pMapIterable(root.list(), read, { concurrency: READS_AT_ONCE });
}

/** `seen` holds the digests of paths that need no reading, and gains those that are read. */
function filePictures(location: string, label: string, roots: string[], seen: DigestMap): AsyncIterable<Found> {
  const root = openImageRoot(roots);
  async function read(mention: Mention): Promise<Found | typeof pMapSkip> {
    if (!("path" in mention)) return mention;
    if (seen.get(digest(mention.path))) return pMapSkip;
    seen.set(digest(mention.path), 1);
    const ifMissing = `${mention.name} names it, but it is not in ${roots.join(" or ")}`;
    return { ...(await readFrom(root, mention.path, mention.path, ifMissing)), roots };
  }
  return pMapIterable(recordPictures(location, label), read, { concurrency: READS_AT_ONCE });
}

/** Notes and labels lie beside datasets. A file that is unreadable before it shows a picture is taken for such. */
async function* unlessUnrelated(pictures: AsyncIterable<Found>): AsyncGenerator<Found> {
  let held: Found[] | undefined = [];
  try {
    for await (const found of pictures) {
      if (held && "problem" in found && !found.roots) {
        held.push(found);
        continue;
      }
      yield* held ?? [];
      held = undefined;
      yield found;
    }
  } catch (error) {
    if (!held || !(error instanceof UsageError)) throw error;
  }
}

async function* storedPictures(folder: string, files: readonly string[]): AsyncGenerator<Found> {
  yield* rootPictures(folder);
  // An image root reads only the archives that lie directly in it.
  const nested = files.filter((path) => path.includes("/") && wholeName(basename(path)));
  for (const archive of new Set(nested.map((path) => `${dirname(path)}/${wholeName(basename(path))}`))) {
    yield* rootPictures(locate(folder, archive), `${archive}/`);
  }
}

async function* folderPictures(folder: string, roots: string[]): AsyncGenerator<Found> {
  const files: string[] = [];
  for await (const path of filesBelow(folder)) {
    if (UNSUPPORTED.test(path)) yield { name: path, problem: "crosscot cannot read this format" };
    else if (RECORDS.test(path) || wholeName(basename(path))) files.push(path);
  }
  const recordFiles = files.filter((path) => RECORDS.test(path));
  const seen = new DigestMap();
  const elsewhere = openImageRoot(roots.filter((root) => !`${root}/`.startsWith(`${folder}/`)));
  let holdsPictures = false;
  for await (const found of storedPictures(folder, files)) {
    holdsPictures = true;
    // A record may name it from any of the folders above it, unless another root has a picture of that path.
    const parts = recordFiles.length > 0 ? found.name.split("/") : [];
    for (const path of parts.map((_, at) => parts.slice(at).join("/"))) {
      if (!(await elsewhere.stat(path))) seen.set(digest(path), 1);
    }
    yield found;
  }
  for (const path of recordFiles) {
    const location = locate(folder, path);
    const pictures = filePictures(location, path, [...new Set([...roots, dirname(location), folder])], seen);
    const isDataset = /\.parquet$/i.test(path) || (/\.tsv$/i.test(path) && !holdsPictures);
    yield* isDataset ? pictures : unlessUnrelated(pictures);
  }
}

/**
 * Every picture at a location: one picture, an archive, a file of records, or a folder with any of these in it.
 * `images` are the places to look for the paths that records give. By default they are beside the records.
 */
export async function* readPictures(location: string, images: readonly string[] = []): AsyncGenerator<Found> {
  const name = basename(location);
  const info = await blobs.stat(location);
  const rootsOr = (beside: string) =>
    imageRootsOf({ path: location, name, images: images.length > 0 ? [...images] : [beside] });
  if (wholeName(name)) {
    yield* rootPictures(location);
  } else if (!info) {
    if ((await filesBelow(location).next()).done) throw new UsageError(`${location} does not exist, or is empty.`);
    yield* folderPictures(location, await rootsOr(location));
  } else if (RECORDS.test(name)) {
    yield* filePictures(location, name, await rootsOr(dirname(location)), new DigestMap());
  } else {
    const bytes = info.size <= LIMITS.imageBytes ? await blobs.read(location) : undefined;
    yield bytes ? { name, bytes } : { name, problem: "it is too large for a picture, and is no archive or dataset" };
  }
}
