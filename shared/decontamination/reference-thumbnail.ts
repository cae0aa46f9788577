import { LRUCache } from "lru-cache";
import { blobs, locate } from "../backends/blobs.ts";
import { sharp } from "../images/sharp.ts";
import type { Match } from "../sample/drop.ts";
import { INDEX_FILES, type IndexEntry, readEntries } from "./stored-index.ts";
import { SIDE, THUMBNAIL_BYTES, toRgb } from "./thumbnail.ts";

const LONG_SIDE = 2 * SIDE;

const entryLists = new LRUCache<string, IndexEntry[]>({ max: 1, ignoreFetchAbort: true, fetchMethod: readEntries });

/** A small JPEG of the benchmark image in a match. It comes from the index, so the benchmark need not be at hand. */
export async function referenceThumbnail(location: string, match: Match): Promise<Buffer | undefined> {
  if (!(await blobs.stat(locate(location, INDEX_FILES.entries)))) return undefined;
  const entries = await entryLists.forceFetch(location);
  const at = entries.findIndex(({ benchmark, image }) => benchmark === match.benchmark && image === match.image);
  const aspect = entries[at]?.aspect;
  const range = { start: at * THUMBNAIL_BYTES, end: (at + 1) * THUMBNAIL_BYTES };
  const thumbnail = aspect && (await blobs.read(locate(location, INDEX_FILES.thumbnails), range));
  if (!aspect || !thumbnail) return undefined;
  const side = (share: number) => Math.ceil(LONG_SIDE * Math.min(1, share));
  return sharp(toRgb(thumbnail), { raw: { width: SIDE, height: SIDE, channels: 3 } })
    .resize(side(aspect), side(1 / aspect), { fit: "fill" })
    .jpeg()
    .toBuffer();
}
