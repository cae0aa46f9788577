import type { Backend } from "../backends/store.ts";
import { errorFor, InterruptedError, PausedError } from "../errors.ts";
import { readSpend } from "../models/ledger.ts";
import type { Spend } from "../models/spend.ts";
import { wait } from "../wait.ts";
import { type CurrentRun, haltFor, markRun, readCurrentRun } from "./current-run.ts";
import { readDataset } from "./dataset.ts";
import { type Progress, readProgress } from "./progress.ts";
import { emptyTally, type Tally } from "./task.ts";

/** A dataset's latest run, and its spend over all runs. */
export type Status = Tally & {
  runId?: string;
  state: "running" | "halting" | "finished" | "paused" | "failed" | "moved";
  /** Why it is not running, unless it finished. */
  reason?: string;
  phase: Progress["phase"];
  /** Rows read, and the share of them whose pictures are checked. */
  ingested: number;
  preparedShare: number;
  /** Samples that passed the free checks. */
  samples: number;
  shardsAwaitingBatch: number;
  /** A server has just answered 429, or is still loading its model. */
  throttled: boolean;
  spend: Spend;
  budgetUsd?: number;
  /** The stack that has taken this dataset over. */
  movedTo?: string;
};

function stateOf({ halt, ended }: CurrentRun): Status["state"] {
  if (!ended) return halt ? "halting" : "running";
  return halt ? (halt.exitCode < 3 ? "failed" : "paused") : "finished";
}

/** Undefined for a dataset that has never been run. */
export async function readStatus({ state }: Backend): Promise<Status | undefined> {
  const [dataset, current, spend] = await Promise.all([readDataset(state), readCurrentRun(state), readSpend(state)]);
  if (!current && !dataset?.movedTo) return undefined;
  const progress = current && (await readProgress(state, current.id));
  const { phase = "ingest", window, ingest } = progress ?? {};
  return {
    runId: current?.id,
    state: current && !dataset?.movedTo ? stateOf(current) : "moved",
    reason: current?.halt?.message,
    phase,
    ingested: ingest?.items ?? 0,
    preparedShare: phase === "prepare" ? (window?.done ?? 0) / (ingest?.shards || 1) : Number(phase !== "ingest"),
    samples: progress?.samples ?? 0,
    ...(window?.tally ?? emptyTally()),
    shardsAwaitingBatch: window?.awaitingBatch ?? 0,
    throttled: !current?.ended && (window?.throttled ?? false),
    spend,
    budgetUsd: current?.budgetUsd,
    movedTo: dataset?.movedTo,
  };
}

/** Asks the current run to finish its calls in flight and pause. False if no run is under way. */
export async function requestStop({ state }: Backend, by: "command" | "interrupt" = "command"): Promise<boolean> {
  const current = await readCurrentRun(state);
  if (!current || current.ended) return false;
  const resume = "Nothing is lost, and the same command resumes.";
  const cause =
    by === "command"
      ? new PausedError(`Stopped on request. ${resume}`)
      : new InterruptedError(`Interrupted. ${resume}`);
  await markRun(state, current.id, { halt: haltFor(cause) });
  return true;
}

/** Throws why a run that is over did not finish, if it did not. */
export async function throwIfHalted({ state }: Backend, runId: string): Promise<void> {
  const current = await readCurrentRun(state);
  if (current?.id !== runId) throw new PausedError("A later run of this dataset has taken this one's place.");
  if (current.halt) throw errorFor(current.halt.exitCode, current.halt.message);
}

/** Reports on a run at each pulse until it is over or `signal` aborts. */
export async function followRun(
  backend: Backend,
  runId: string,
  onStatus: (status: Status) => unknown,
  signal?: AbortSignal,
): Promise<void> {
  while (!signal?.aborted) {
    const status = await readStatus(backend);
    if (status?.runId !== runId) return;
    await onStatus(status);
    if (status.state !== "running" && status.state !== "halting") return;
    await wait(backend.pulseMs, signal);
  }
}
