import { blobs } from "../backends/blobs.ts";
import { localBackend, localHome } from "../backends/local/local-backend.ts";
import { tryLock } from "../backends/local/lock.ts";
import type { Backend, Message } from "../backends/store.ts";
import type { Config } from "../config/schema.ts";
import { CrosscotError, messageOf } from "../errors.ts";
import { checkOutFolder, publish } from "../export/publish.ts";
import type { Report } from "../report/report.ts";
import { wait } from "../wait.ts";
import { tick } from "./controller.ts";
import { beginRun, failRun } from "./current-run.ts";
import { checkKeys } from "./deployment.ts";
import { type BuildOptions, modelsToRun, planRun } from "./plan-run.ts";
import { runFile } from "./run.ts";
import { openSession } from "./session.ts";
import { EXPORT_FOLDER } from "./shard-files.ts";
import { followRun, requestStop, throwIfHalted } from "./status.ts";
import { work } from "./worker.ts";

const FOREVER = Number.POSITIVE_INFINITY;

/** Runs each message's worker in this process, and ticks whenever one ends. */
function inProcessQueue(): {
  send(backend: Backend, message: Message): void;
  drive(backend: Backend, runId: string): Promise<void>;
} {
  const workers = new Set<Promise<void>>();
  let wake = new AbortController();
  let fault: { error: unknown } | undefined;
  return {
    send(backend, message) {
      const worker = work(backend, message, FOREVER)
        .then(
          () => {},
          (error) => {
            fault ??= { error };
          },
        )
        .finally(() => {
          workers.delete(worker);
          wake.abort();
        });
      workers.add(worker);
    },
    async drive(backend, runId) {
      const session = await openSession(backend, runId);
      try {
        for (let over = false; !over; ) {
          // A worker that cannot even record its failure has a broken disk under it.
          if (fault) throw fault.error;
          wake = new AbortController();
          const next = await tick(backend, runId, FOREVER);
          over = next.over;
          await wait(Math.min(next.waitMs, backend.pulseMs * 4), wake.signal);
        }
      } catch (error) {
        await failRun(backend, runId, messageOf(error)).catch(() => {});
        throw error;
      } finally {
        session.halting.abort();
        await Promise.all(workers);
      }
    },
  };
}

/** Builds a dataset on this machine, or resumes it. Throws `PausedError` if it must wait for money, a key or a server. */
export async function buildLocally(config: Config, options: BuildOptions): Promise<Report> {
  const { out, signal, onStatus = () => {} } = options;
  const models = await modelsToRun(config);
  const unlock = tryLock(localHome(config));
  if (!unlock) {
    throw new CrosscotError(
      `Another run of "${config.name}" is under way. \`crosscot status\` shows it, and \`crosscot stop\` pauses it.`,
    );
  }
  const queue = inProcessQueue();
  const backend = localBackend(config, async (message) => queue.send(backend, message));
  const interrupt = (): void => void requestStop(backend, "interrupt").catch(() => {});
  const over = new AbortController();
  let following: Promise<void> | undefined;
  try {
    if (!options.partial) await checkKeys(backend, models);
    await checkOutFolder(out, config.sources);
    const run = await planRun(config, models, backend.home, options);
    await beginRun(backend, run);
    signal?.addEventListener("abort", interrupt);
    if (signal?.aborted) await requestStop(backend, "interrupt");
    following = followRun(backend, run.id, onStatus, over.signal).catch(() => {});
    try {
      await queue.drive(backend, run.id);
      await throwIfHalted(backend, run.id);
      return await publish(runFile(backend.home, run.id, EXPORT_FOLDER), out, options.onProgress);
    } finally {
      await blobs.remove(runFile(backend.home, run.id, ""));
    }
  } finally {
    signal?.removeEventListener("abort", interrupt);
    over.abort();
    await following;
    backend.state.close();
    unlock();
  }
}
