import { createHash, randomUUID } from "node:crypto";
import { pMapIterable } from "p-map";
import { blobs, locate, writeJson } from "../backends/blobs.ts";
import { UsageError } from "../errors.ts";
import { isRejection, type Match } from "../sample/drop.ts";
import { digest, digestBytes } from "../seeded.ts";
import { dHash, type Hash } from "./card-rule.ts";
import { decodePicture, PICTURES_AT_ONCE } from "./decode-picture.ts";
import type { Found } from "./read-pictures.ts";
import { type EntryList, INDEX_FILES, INDEX_FORMAT, type IndexEntry } from "./stored-index.ts";
import { viewsOnThread } from "./thread-tasks.ts";
import type { Thumbnail } from "./thumbnail.ts";
import { fileRows } from "./view-table.ts";

/** A benchmark index, and what went into it. */
export type References = { location: string; id: string; benchmarks: { name: string; images: number }[] };

/** `place` is how the user gave it. */
export type Benchmark = { name: string; place: string; pictures: AsyncIterable<Found> };

type Indexed = { entry: IndexEntry; thumbnail: Thumbnail; views: Int32Array };

function unreadable({ place }: Benchmark, { name }: Found, cause: string): UsageError {
  return new UsageError(
    `The reference ${place} has an image that cannot be read: ${name} (${cause}). ` +
      "Its copies would go unnoticed. Fetch the reference again, or remove the image from it.",
  );
}

/** Decodes each distinct picture once, and writes the index into a new folder of `parent`. */
export async function writeIndex(
  benchmarks: readonly Benchmark[],
  rule: Match["rule"],
  parent: string,
  onProgress?: (text: string) => void,
): Promise<References> {
  const indexed: { entry: IndexEntry; hash: Hash; views: Int32Array }[] = [];
  const counts: References["benchmarks"] = [];
  const decoded = new Set<string>();
  const content = createHash("sha256");

  async function* thumbnailsOf(benchmark: Benchmark): AsyncGenerator<Thumbnail> {
    const distinct = new Set<string>();
    async function index(found: Found): Promise<Indexed[]> {
      if ("problem" in found) throw unreadable(benchmark, found, found.problem);
      const id = digestBytes(found.bytes);
      distinct.add(id);
      if (decoded.has(id)) return [];
      decoded.add(id);
      content.update(digest(benchmark.name, found.name, id));
      const picture = await decodePicture(found.bytes, rule);
      if (isRejection(picture)) throw unreadable(benchmark, found, picture.detail);
      const { readings, ...size } = picture;
      return Promise.all(
        readings.map(async (thumbnail) => ({
          entry: { benchmark: benchmark.name, image: found.name, ...size },
          thumbnail,
          views: rule === "robust" ? await viewsOnThread({ thumbnail, ...size }) : new Int32Array(),
        })),
      );
    }
    for await (const made of pMapIterable(benchmark.pictures, index, { concurrency: PICTURES_AT_ONCE })) {
      for (const { thumbnail, ...rest } of made) {
        indexed.push({ ...rest, hash: dHash(thumbnail) });
        yield thumbnail;
      }
      onProgress?.(`Indexing ${benchmark.name}: ${distinct.size} images`);
    }
    if (distinct.size === 0) {
      throw new UsageError(
        `The reference ${benchmark.place} holds no images, so nothing could be checked against it. ` +
          "Give a folder or archive of pictures, or a Parquet, TSV or JSON file that holds or names them.",
      );
    }
    counts.push({ name: benchmark.name, images: distinct.size });
  }

  async function* thumbnails(): AsyncGenerator<Thumbnail> {
    for (const benchmark of benchmarks) yield* thumbnailsOf(benchmark);
  }

  // The thumbnails are most of the index, so they are written as they come, before its id is known.
  const location = locate(parent, randomUUID());
  const writeWords = (file: string, words: Int32Array) =>
    blobs.write(locate(location, file), new Uint8Array(words.buffer));
  await blobs.write(locate(location, INDEX_FILES.thumbnails), thumbnails()).catch(async (error) => {
    await blobs.remove(location);
    throw error;
  });
  await writeWords(INDEX_FILES.hashes, Int32Array.from(indexed.flatMap(({ hash }) => hash)));
  await writeWords(INDEX_FILES.views, fileRows(indexed.map(({ views }) => views)));
  const list: EntryList = { format: INDEX_FORMAT, entries: indexed.map(({ entry }) => entry) };
  await writeJson(locate(location, INDEX_FILES.entries), list);
  return { location, id: digest(INDEX_FORMAT, rule, content.digest("hex")), benchmarks: counts };
}
