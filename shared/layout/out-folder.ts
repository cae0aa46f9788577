import { constants, statSync } from "node:fs";
import { access, stat } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { blobs, isS3, locate, writeJson } from "../backends/blobs.ts";
import { messageOf, UsageError } from "../errors.ts";

const FORMAT = 1;

/** The command that fills a folder. Each has a receipt of its own, so none removes another's files. */
export type Writer = "run" | "clean" | "export" | "synth";

/** Where this machine has each source's pictures, and the parent photos of puzzles. */
type Origins = { roots?: Record<string, string[]>; photos?: string[] };

/** What a command wrote in a folder. It names paths of this machine, so it is never pushed. */
export type Receipt = Origins & { format: number; files: string[] };

function receiptAt(out: string, writer: Writer): string {
  return locate(out, `.crosscot-${writer}.json`);
}

export async function readReceipt(out: string, writer: Writer): Promise<Receipt | undefined> {
  const location = receiptAt(out, writer);
  const bytes = await blobs.read(location);
  if (!bytes) return undefined;
  let receipt: Receipt;
  try {
    receipt = JSON.parse(bytes.toString());
    if (!Array.isArray(receipt.files)) throw new Error("it lists no files");
  } catch (error) {
    throw new UsageError(`${location} is damaged (${messageOf(error)}). Choose another folder.`);
  }
  if (receipt.format > FORMAT) throw new UsageError(`${location} was written by a newer crosscot. Upgrade crosscot.`);
  // A folder may come from someone else, and its receipt decides what gets removed.
  const stray = receipt.files.find((file) => /^([/\\]|\w+:)|(^|[/\\])\.{0,2}([/\\]|$)/.test(file));
  if (stray !== undefined) throw new UsageError(`${location} names "${stray}", which is no file of that folder.`);
  return receipt;
}

/** Refuses a path that is neither a folder we may write in nor below one. */
async function checkWritable(path: string): Promise<void> {
  const info = await stat(path).catch(() => undefined);
  if (!info) return checkWritable(dirname(path));
  if (!info.isDirectory()) throw new UsageError(`${path} is a file, where the output needs a folder.`);
  await access(path, constants.W_OK).catch(() => {
    throw new UsageError(`${path} is not writable. Choose another --out.`);
  });
}

/** Refuses `out` unless each of `files` is absent from it, or was written there by the same command. */
export async function checkFree(out: string, writer: Writer, files: readonly string[]): Promise<Set<string>> {
  if (!isS3(out)) for (const folder of new Set(["", ...files.map(dirname)])) await checkWritable(resolve(out, folder));
  const owned = new Set((await readReceipt(out, writer))?.files);
  for (const file of files) {
    const location = locate(out, file);
    if (!isS3(out) && statSync(location, { throwIfNoEntry: false })?.isDirectory()) {
      throw new UsageError(`${location} is a folder, where the output needs a file. Move it, or choose another --out.`);
    }
    if (owned.has(file) || !(await blobs.stat(location))) continue;
    throw new UsageError(
      `${location} was not written by "crosscot ${writer}", and would be overwritten. Move it, or choose another --out.`,
    );
  }
  return owned;
}

export type OutFolder = {
  /** Call before writing `files` (relative paths). Refuses any that is someone else's. */
  claim(files: readonly string[]): Promise<void>;
  /** Removes what earlier passes wrote and this one did not claim. Call before writing a card that finds files by pattern. */
  removeStale(): Promise<void>;
  /** Removes what is stale, then writes the marker. */
  finish(marker: string | Uint8Array, origins?: Origins): Promise<void>;
};

/**
 * Starts replacing what `writer` last put in `out`, and touches no other file. `marker` is the file whose presence
 * says "finished": it goes with the first claim and comes back last.
 */
export function openOutFolder(out: string, writer: Writer, marker: string): OutFolder {
  const claimed = new Set<string>();
  const record = (files: Iterable<string>, origins?: Origins): Promise<void> =>
    writeJson(receiptAt(out, writer), { format: FORMAT, files: [...files], ...origins } satisfies Receipt);

  async function claim(files: readonly string[]): Promise<void> {
    const wanted = [marker, ...files];
    const owned = await checkFree(out, writer, wanted);
    for (const file of wanted) claimed.add(file);
    // Recorded first, so that whatever a crash leaves behind is known to be ours.
    await record(new Set([...owned, ...claimed]));
    await blobs.remove(locate(out, marker));
  }

  async function removeStale(): Promise<void> {
    for (const file of (await readReceipt(out, writer))?.files ?? []) {
      const location = locate(out, file);
      if (!claimed.has(file) && (await blobs.stat(location))) await blobs.remove(location);
    }
    await record(claimed);
  }

  async function finish(content: string | Uint8Array, origins?: Origins): Promise<void> {
    if (claimed.size === 0) await claim([]);
    await removeStale();
    if (origins) await record(claimed, origins);
    await blobs.write(locate(out, marker), content);
  }

  return { claim, removeStale, finish };
}
