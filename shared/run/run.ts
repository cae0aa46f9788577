import { blobs, locate } from "../backends/blobs.ts";
import type { RunFacts } from "../report/run-facts.ts";
import type { ImageRef } from "../sample/question.ts";

/** One pass over a dataset, fixed when it starts. What outlives it (replies, spend) is in the dataset's state. */
export type Run = RunFacts & {
  id: string;
  /** Where the workers read each source's file, by source name. */
  files: Record<string, string>;
};

export function runFile(home: string, runId: string, path: string): string {
  return locate(home, `runs/${runId}/${path}`);
}

function keptAt(run: Run, image: ImageRef): string {
  return locate(run.roots[image.root]?.[0] ?? "", image.path);
}

/** Generated and embedded pictures are named by content, so one that is there whole is this one. */
export async function isKept(run: Run, image: ImageRef, size: number): Promise<boolean> {
  return (await blobs.stat(keptAt(run, image)))?.size === size;
}

/** Stores a generated or embedded picture. */
export async function keepPicture(run: Run, image: ImageRef, bytes: Uint8Array): Promise<void> {
  if (!(await isKept(run, image, bytes.length))) await blobs.write(keptAt(run, image), bytes);
}
