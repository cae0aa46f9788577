import { LRUCache } from "lru-cache";

/** `id` is a digest of the bytes. A photo that is `kept` will be cut from again. */
export type Photo = { bytes: Uint8Array; id: string; kept?: boolean };

export type PhotoSet = {
  /** Pass the same array each time: what is learnt about the photos is kept with it. */
  photos: readonly string[];
  /** Undefined for a contaminated or unreadable photo. */
  loadPhoto(path: string): Promise<Photo | undefined>;
};

/** Sets of up to this many photos are kept in memory, and decoded once a thread. */
export const FEW_PHOTOS = 32;

const caches = new WeakMap<readonly string[], LRUCache<string, Photo>>();

/** Loads a photo. One of a few gives many puzzles, so it is kept, in memory that threads share without copying. */
export async function recentPhoto(path: string, { photos, loadPhoto }: PhotoSet): Promise<Photo | undefined> {
  if (photos.length > FEW_PHOTOS) return loadPhoto(path);
  const cache = caches.get(photos) ?? new LRUCache<string, Photo>({ maxSize: 128 * 2 ** 20 });
  caches.set(photos, cache);
  const known = cache.get(path);
  if (known) return known;
  const loaded = await loadPhoto(path);
  if (!loaded) return undefined;
  const photo = { id: loaded.id, kept: true, bytes: new Uint8Array(new SharedArrayBuffer(loaded.bytes.length)) };
  photo.bytes.set(loaded.bytes);
  cache.set(path, photo, { size: photo.bytes.length + 1 });
  return photo;
}
