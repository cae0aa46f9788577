import type { Config } from "../config/schema.ts";
import { PausedError, UsageError } from "../errors.ts";
import { checkOutFolder, publish } from "../export/publish.ts";
import type { Report } from "../report/report.ts";
import { readCurrentRun } from "../run/current-run.ts";
import type { Listeners } from "../run/plan-run.ts";
import { runFile } from "../run/run.ts";
import { EXPORT_FOLDER } from "../run/shard-files.ts";
import { throwIfHalted } from "../run/status.ts";
import { awsBackendFor } from "./connect.ts";

type PullOptions = Pick<Listeners, "onProgress"> & { out: string; stack?: string };

/** Downloads a dataset whose latest run on AWS has finished. */
export async function pull(config: Config, { stack, out, onProgress }: PullOptions): Promise<Report> {
  const backend = await awsBackendFor(config, stack);
  const run = await readCurrentRun(backend.state);
  if (!run) throw new UsageError(`"${config.name}" has not been run in this stack. \`crosscot run --aws\` starts it.`);
  await throwIfHalted(backend, run.id);
  if (!run.ended) throw new PausedError(`"${config.name}" is still running. \`crosscot run --aws\` waits for it.`);
  await checkOutFolder(out, config.sources);
  return publish(runFile(backend.home, run.id, EXPORT_FOLDER), out, onProgress);
}
