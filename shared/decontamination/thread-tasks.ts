// What runs on other threads. Nothing here imports sharp or the file readers, so a thread starts quickly and stays small.
import pLimit from "p-limit";
import { THREADS, threaded } from "../threads.ts";
import { type Reading, robustMatch, type Searchable } from "./robust-rule.ts";
import { viewRows } from "./view-table.ts";

export async function searchTask({ index, query }: { index: Searchable; query: Reading }) {
  return robustMatch(index, query);
}

export async function viewsTask({ thumbnail, aspect }: Reading) {
  return viewRows(thumbnail, aspect);
}

/** Decoding takes several times as long as these, so more threads would gain nothing, and each costs memory. */
const fewAtOnce = pLimit(8);

/** The main thread keeps up with two cores' decoding, and handing a task over costs as much again as the task. */
function spread<Input, Output>(task: (input: Input) => Promise<Output>): typeof task {
  const onThread = threaded(import.meta.url, task);
  return THREADS <= 2 ? task : (input) => fewAtOnce(onThread, input);
}

export const searchOnThread = spread(searchTask);
export const viewsOnThread = spread(viewsTask);
