import type { Stage } from "../backends/store.ts";

/** Samples that have a teacher's reply, those of them still in the running, and those with nothing left to ask. */
export type Tally = { taught: number; right: number; finished: number };

/** Why a worker left calls unmade. `calls` is the dataset's count when it began, to tell if anything has changed. */
export type Blocked = { by: "budget"; calls: number } | { by: "server"; message: string };

/** How a worker left its shard. With nothing `left`, the shard's result file is written. */
export type Leftover = {
  left: Partial<Record<Stage, number>>;
  blocked?: Blocked;
  awaitsBatch?: boolean;
  batchDelay?: BatchDelay;
};

/** `queueIsFull` passes as other batches end. Any other cause is a fault, and may not. */
export type BatchDelay = { message: string; queueIsFull: boolean };

/** One shard's place in a run. The controller sets it to `sent`, and the one worker that claims it does the rest. */
export type Task = {
  run: string;
  stage: Stage;
  /** Grows with each sending. A message with any other ticket is late, and is ignored. */
  ticket: number;
  status: "sent" | "running" | "ended";
  /** When the status was set. While `running`, the worker's last pulse. */
  at: number;
  sentAt?: number;
  /** When the shard last got a reply, or was opened. */
  movedAt: number;
  /** Workers in a row that failed or died with no reply to show, and messages in a row that none took. */
  failures: number;
  resends: number;
  /** Times that the Batch API has put this shard off since it last got a reply. */
  batchDelays: number;
  tally?: Tally;
  /** At the worker's last pulse, a server had told it to wait. */
  throttled?: boolean;
  leftover?: Leftover;
  error?: string;
};

/** A shard of prepared samples holds one teacher's share of a block of the input. */
export function shardName(block: number, lane: number): string {
  return `${block}-${lane}`;
}

export function taskKey(shard: string): string {
  return `task/${shard}`;
}

export function emptyTally(): Tally {
  return { taught: 0, right: 0, finished: 0 };
}

export function addTallies(one: Tally, other: Tally = emptyTally()): Tally {
  return { taught: one.taught + other.taught, right: one.right + other.right, finished: one.finished + other.finished };
}
