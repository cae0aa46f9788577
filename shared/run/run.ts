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

/** Stores a generated or embedded picture. These are named by content, so one that is there already is this one. */
export async function keepPicture(run: Run, image: ImageRef, bytes: Uint8Array): Promise<void> {
  const location = locate(run.roots[image.root]?.[0] ?? "", image.path);
  if ((await blobs.stat(location))?.size !== bytes.length) await blobs.write(location, bytes);
}
