import { basename, dirname } from "node:path";
import { blobs, locate, readJson, writeJson } from "../backends/blobs.ts";
import { BENCHMARKS } from "../config/benchmarks.ts";
import type { DecontaminateConfig } from "../config/schema.ts";
import { wholeName } from "../files/archive.ts";
import { openImageRoot } from "../files/image-root.ts";
import { digest } from "../seeded.ts";
import { downloadBenchmark } from "./download-benchmark.ts";
import { type Found, filesBelow, readPictures } from "./read-pictures.ts";
import { INDEX_FILES, INDEX_FORMAT } from "./stored-index.ts";
import { type Benchmark, type References, writeIndex } from "./write-index.ts";

/** A picture that a reference's records name. It may change while they do not. */
type Named = { roots: string[]; path: string; stamp?: string };

/** The latest index of some references, and the state of the files that it was made from. */
type Receipt = { stamp: string; named: Named[]; references: References };

/** Changes whenever a file, the pieces of a split archive, or anything in a folder does. */
async function stampOf(location: string): Promise<string> {
  const name = basename(location);
  const whole = wholeName(name);
  const info = await blobs.stat(location);
  if (info && (whole ?? name) === name) return info.stamp;
  const folder = whole ? dirname(location) : location;
  const stamps: unknown[] = [];
  for await (const path of filesBelow(folder, whole !== undefined)) {
    if (!whole || wholeName(path) === whole) stamps.push(path, (await blobs.stat(locate(folder, path)))?.stamp);
  }
  return digest(stamps);
}

async function stampOfNamed({ roots, path }: Named): Promise<string | undefined> {
  return (await openImageRoot(roots).stat(path))?.stamp;
}

async function isWhole({ location }: References): Promise<boolean> {
  const files = await Promise.all(Object.values(INDEX_FILES).map((file) => blobs.stat(locate(location, file))));
  return files.every(Boolean);
}

async function isCurrent({ stamp, named }: Receipt, currentStamp: string): Promise<boolean> {
  if (stamp !== currentStamp) return false;
  for (const picture of named) if ((await stampOfNamed(picture)) !== picture.stamp) return false;
  return true;
}

/** `name` is what matches call the file, where that is not its name on disk. */
async function* picturesOf(files: { location: string; name?: string }[], named: Named[]): AsyncGenerator<Found> {
  for (const { location, name } of files) {
    for await (const found of readPictures(location)) {
      const picture = found.roots && { roots: found.roots, path: found.name };
      if (picture) named.push({ ...picture, stamp: await stampOfNamed(picture) });
      yield name ? { ...found, name: found.name.replace(basename(location), () => name) } : found;
    }
  }
}

/**
 * Indexes the references, or finds the index that was made when they last changed. Its id depends on their content,
 * not on where they lie. Any reference that cannot be read in full is an error.
 */
export async function buildIndex(
  { against, rule }: DecontaminateConfig,
  cacheFolder: string,
  onProgress?: (text: string) => void,
): Promise<References> {
  const benchmarks: Benchmark[] = [];
  const stamps: string[] = [];
  const named: Named[] = [];
  for (const place of new Set(against)) {
    const repository = Object.hasOwn(BENCHMARKS, place) ? BENCHMARKS[place] : undefined;
    const files = repository ? await downloadBenchmark(repository, cacheFolder, onProgress) : [{ location: place }];
    for (const { location } of files) stamps.push(await stampOf(location));
    benchmarks.push({ name: basename(place), place, pictures: picturesOf(files, named) });
  }

  const stamp = digest(INDEX_FORMAT, stamps);
  const folder = locate(cacheFolder, `indexes/${digest(against, rule)}`);
  const receipt = locate(folder, "latest.json");
  const latest = (await blobs.stat(receipt)) && (await readJson<Receipt>(receipt));
  // The cache may have been moved since.
  const before = latest && { ...latest.references, location: locate(folder, basename(latest.references.location)) };
  const usable = before && (await isWhole(before)) ? before : undefined;
  if (latest && usable && (await isCurrent(latest, stamp))) return usable;

  const built = await writeIndex(benchmarks, rule, folder, onProgress);
  // Where only the files' dates changed, a run that is under way keeps its index.
  const [references, spare] =
    built.id === usable?.id ? [{ ...built, location: usable.location }, built] : [built, before];
  await writeJson(receipt, { stamp, named, references } satisfies Receipt);
  if (spare) await blobs.remove(spare.location);
  return references;
}
