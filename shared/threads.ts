import { availableParallelism } from "node:os";
import type { Tinypool } from "tinypool";

/** `CROSSCOT_THREADS=1` keeps all work on the calling thread, as a one-core Lambda wants. */
export const THREADS: number = Number(process.env.CROSSCOT_THREADS) || availableParallelism();

const POOL = {
  minThreads: 0,
  maxThreads: THREADS,
  concurrentTasksPerWorker: 2,
  idleTimeout: 1000,
  // Tasks make few objects. By default each thread would still let its garbage grow to some 50 MB.
  resourceLimits: { maxYoungGenerationSizeMb: 6 },
};

let pool: Promise<Tinypool> | undefined;

/**
 * Makes `task` run on every core. It must be exported, under its own name, by the module at `moduleUrl`.
 * Input and output are cloned between threads: a Buffer arrives as a Uint8Array, and an error loses its class.
 */
export function threaded<Input, Output>(
  moduleUrl: string,
  task: (input: Input) => Promise<Output>,
): (input: Input) => Promise<Output> {
  if (THREADS === 1) return task;
  return async (input) => {
    pool ??= import("tinypool").then(({ Tinypool }) => new Tinypool(POOL));
    return (await pool).run(input, { filename: moduleUrl, name: task.name });
  };
}
