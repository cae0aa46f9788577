import { resolve } from "node:path";
import { CrosscotError } from "../errors.ts";
import { folderBlobs } from "./local/folder-blobs.ts";
import type { Blobs } from "./store.ts";

export function isS3(location: string): boolean {
  return location.startsWith("s3://");
}

/** `path` as seen from the folder `base`. An absolute path or an `s3://` URL stands for itself. */
export function locate(base: string, path: string): string {
  if (isS3(path)) return path;
  return isS3(base) ? `${base.replace(/\/+$/, "")}/${path}` : resolve(base, path);
}

async function blobsAt(location: string): Promise<Blobs> {
  // The AWS SDK takes longer to load than a small local run takes to finish.
  return isS3(location) ? (await import("./aws/s3-blobs.ts")).s3Blobs : folderBlobs;
}

export const blobs: Blobs = {
  stat: async (location) => (await blobsAt(location)).stat(location),
  read: async (location, range) => (await blobsAt(location)).read(location, range),
  stream: async (location, range) => (await blobsAt(location)).stream(location, range),
  write: async (location, data) => (await blobsAt(location)).write(location, data),
  remove: async (location) => (await blobsAt(location)).remove(location),
  async *list(folder, options) {
    yield* (await blobsAt(folder)).list(folder, options);
  },
};

/** Reads a file that crosscot itself wrote. */
export async function readJson<T>(location: string): Promise<T> {
  const bytes = await blobs.read(location);
  if (!bytes) throw new CrosscotError(`${location} is missing. Run the command again to write it anew.`);
  return JSON.parse(bytes.toString());
}

export function writeJson(location: string, value: unknown): Promise<void> {
  return blobs.write(location, JSON.stringify(value));
}

/** A file of a folder, or its first `end` bytes. */
export type Piece = { path: string; end?: number };

/** The bytes of some files, one after the other. */
export async function* joined(folder: string, pieces: readonly Piece[]): AsyncGenerator<Uint8Array> {
  for (const { path, end } of pieces) {
    yield* await blobs.stream(locate(folder, path), end === undefined ? undefined : { start: 0, end });
  }
}
