import type { Stage } from "../backends/store.ts";
import type { Session } from "./session.ts";
import type { Tally } from "./task.ts";

/** One worker's turn at one shard. */
export type Job = Session & {
  shard: string;
  stage: Stage;
  /** Epoch milliseconds by which every call must have ended. */
  deadline: number;
  /** Aborts when no further call may start: the run is halting, the lease is lost, or time is short. */
  signal: AbortSignal;
  /** Aborts `signal`. */
  stop(): void;
  /** Told to the controller at each pulse. */
  report: { tally: Tally; movedAt?: number; throttled?: boolean };
  /** Times in a row that the Batch API has put this shard off. */
  batchDelays: number;
  /** Run at each pulse. */
  pulses: (() => Promise<unknown>)[];
};
