import { randomUUID } from "node:crypto";
import {
  closeSync,
  createWriteStream,
  fstatSync,
  mkdirSync,
  openSync,
  readSync,
  renameSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { open, readdir, readFile, realpath, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { Blobs, ByteRange } from "../store.ts";

const NO_SUCH_FILE = new Set(["ENOENT", "ENOTDIR", "EISDIR", "ENAMETOOLONG"]);

function ifMissing(error: unknown): undefined {
  if (!NO_SUCH_FILE.has((error as NodeJS.ErrnoException).code ?? "")) throw error;
  return undefined;
}

function unlessMissing<T>(attempt: () => T): T | undefined {
  try {
    return attempt();
  } catch (error) {
    return ifMissing(error);
  }
}

function readRange(path: string, range?: ByteRange): Buffer {
  const file = openSync(path, "r");
  try {
    const start = range?.start ?? 0;
    const end = Math.min(range?.end ?? Number.POSITIVE_INFINITY, fstatSync(file).size);
    const bytes = Buffer.allocUnsafe(Math.max(0, end - start));
    let filled = 0;
    while (filled < bytes.length) {
      const count = readSync(file, bytes, filled, bytes.length - filled, start + filled);
      if (count === 0) break;
      filled += count;
    }
    return bytes.subarray(0, filled);
  } finally {
    closeSync(file);
  }
}

/** A cached picture is read in a tenth of this. A slower read was waiting for a disk or a network. */
const SLOW_READ_MS = 0.4;
const READS_A_PROBE = 32;
/** Of recent reads. A mean time would take the few that lose their core for a slow disk. */
let slowShare = 0;
let reads = 0;

/** Synchronous while that is quick, since the thread pool costs several times the read. Else many overlap there. */
async function readWhole(path: string): Promise<Buffer | undefined> {
  if (slowShare > 0.3 && ++reads % READS_A_PROBE !== 0) return readFile(path).catch(ifMissing);
  const start = performance.now();
  const bytes = unlessMissing(() => readRange(path));
  slowShare += (Number(performance.now() - start > SLOW_READ_MS) - slowShare) / 16;
  return bytes;
}

async function* walk(
  folder: string,
  prefix: string,
  above: readonly string[],
  shallow = false,
): AsyncGenerator<string> {
  const real = await realpath(folder);
  if (above.includes(real)) return;
  const entries = await readdir(folder, { withFileTypes: true });
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const path = join(folder, entry.name);
    const target = entry.isSymbolicLink() ? unlessMissing(() => statSync(path)) : entry;
    if (target?.isDirectory() && !shallow) yield* walk(path, `${prefix}${entry.name}/`, [...above, real]);
    else if (target?.isFile()) yield prefix + entry.name;
  }
}

export const folderBlobs: Blobs = {
  async stat(path) {
    const info = unlessMissing(() => statSync(path));
    return info?.isFile() ? { size: info.size, stamp: `${info.size}-${info.mtimeMs}-${info.ctimeMs}` } : undefined;
  },
  read: async (path, range) => (range ? unlessMissing(() => readRange(path, range)) : readWhole(path)),
  async stream(path, range) {
    if (range?.end !== undefined && range.end <= range.start) return Readable.from([]);
    const end = range?.end === undefined ? undefined : range.end - 1;
    return (await open(path)).createReadStream({ start: range?.start, end, highWaterMark: 2 ** 20 });
  },
  async write(path, data) {
    mkdirSync(dirname(path), { recursive: true });
    const draft = join(dirname(path), `.${randomUUID()}.tmp`);
    try {
      if (typeof data === "string" || data instanceof Uint8Array) writeFileSync(draft, data);
      else await pipeline(data, createWriteStream(draft));
      renameSync(draft, path);
    } catch (error) {
      await rm(draft, { force: true });
      throw error;
    }
  },
  async *list(folder, options) {
    if (unlessMissing(() => statSync(folder))?.isDirectory()) yield* walk(folder, "", [], options?.shallow);
  },
  remove: (path) => rm(path, { recursive: true, force: true }),
};
