import { awsBackend } from "../backends/aws/aws-backend.ts";
import { DEFAULT_STACK, type Stack } from "../backends/aws/resources.ts";
import { locate } from "../backends/blobs.ts";
import type { Backend } from "../backends/store.ts";
import { readItem } from "../backends/update.ts";
import type { Config } from "../config/schema.ts";
import { CrosscotError, PausedError } from "../errors.ts";
import { checkOutFolder, publish } from "../export/publish.ts";
import { isExpired, LEDGER_KEY, type Ledger } from "../models/ledger.ts";
import type { Model } from "../models/model.ts";
import type { Report } from "../report/report.ts";
import { beginRun, readCurrentRun } from "../run/current-run.ts";
import { checkKeys } from "../run/deployment.ts";
import { type BuildOptions, modelsToRun, planRun } from "../run/plan-run.ts";
import { runFile } from "../run/run.ts";
import { EXPORT_FOLDER } from "../run/shard-files.ts";
import { readStatus, throwIfHalted } from "../run/status.ts";
import { digest } from "../seeded.ts";
import { wait } from "../wait.ts";
import { carryUp, checkDestination } from "./carry-up.ts";
import { findCurrentStack } from "./connect.ts";
import type { Launch } from "./job.ts";
import { followLaunch, launchOnce, lookAtLaunch } from "./launch.ts";
import { checkReadable, checkServers } from "./reach.ts";
import { checkSignal, newUpload, type Upload } from "./upload-files.ts";
import { uploadInputs } from "./upload-inputs.ts";

type Build = { config: Config; options: BuildOptions; stack: Stack; backend: Backend; settings: string };

function awsFlag({ name }: Stack): string {
  return name === DEFAULT_STACK ? "--aws" : `--aws ${name}`;
}

function unsetKey(stack: Stack, { alias, api_key_env: name }: Model): PausedError {
  return new PausedError(
    `models.${alias} needs ${name}, which the stack lacks. Run \`crosscot set-key ${name} ${awsFlag(stack)}\`.`,
  );
}

/** The live launch, after waiting out one that is pausing. */
async function liveLaunch({ stack, backend, options }: Build, upload: Upload): Promise<Launch | undefined> {
  for (; ; await wait(backend.pulseMs / 3, options.signal)) {
    checkSignal(upload);
    const { live } = await lookAtLaunch(stack, backend);
    const current = await readCurrentRun(backend.state);
    if (live && !(current?.id === live.job.id && current.halt)) return live;
    // Workers outlive an aborted execution, and a new run would ask again what they have in flight.
    const grants = Object.values((await readItem<Ledger>(backend.state, LEDGER_KEY))?.grants ?? {});
    if (!live && grants.every((grant) => grant.until === undefined || isExpired(grant))) return undefined;
    options.onProgress?.("Waiting for the last run's calls in flight");
  }
}

async function start(build: Build, upload: Upload): Promise<Launch> {
  const { config, options, stack, backend, settings } = build;
  const models = await modelsToRun(config);
  if (!options.partial) {
    checkServers(stack, Object.values(models));
    await checkKeys(backend, models, (model) => unsetKey(stack, model));
  }
  const planned = await planRun(config, models, backend.home, options);
  checkReadable(stack, [...Object.values(planned.files), ...Object.values(planned.roots).flat()]);
  const run = await uploadInputs(planned, upload);
  await carryUp(config, stack, backend.state, options);
  checkSignal(upload);
  const job = { kind: "build", name: config.name, id: run.id } as const;
  return launchOnce(stack, backend, { job, settings }, () => beginRun(backend, run));
}

/**
 * Builds a dataset in a deployed stack, or resumes it, or follows the run that is under way, and downloads the result.
 * Aborting `signal` ends only the following.
 */
export async function buildOnAws(config: Config, options: BuildOptions & { stack?: string }): Promise<Report> {
  const { out, signal, onStatus, onNotice } = options;
  const stack = await findCurrentStack(options.stack);
  await checkOutFolder(out, config.sources);
  await checkDestination(config, stack);
  const backend = awsBackend(stack, config.name);
  const build = { config, options, stack, backend, settings: digest(config, options.limit, Boolean(options.partial)) };
  const upload = newUpload(locate(backend.home, "inputs"), options);
  const live = await liveLaunch(build, upload);
  const launch = live ?? (await start(build, upload));
  const { id } = launch.job;

  const flag = awsFlag(stack);
  const commands = `\`crosscot status ${flag}\` shows it, \`crosscot stop ${flag}\` pauses it, and \`crosscot pull ${flag}\` downloads it.`;
  if (launch.settings !== build.settings) {
    throw new CrosscotError(`A run of "${config.name}" with other settings is under way in ${stack.name}. ${commands}`);
  }
  onNotice?.(`${live ? "Following the run under way" : "Running"} in ${stack.name}. It goes on if this command ends.`);
  const onPulse = async (): Promise<void> => {
    const status = await readStatus(backend);
    if (status?.runId === id) onStatus?.(status);
  };
  await followLaunch(stack, backend, launch, { signal, onPulse, goesOn: `The run goes on in AWS. ${commands}` });
  await throwIfHalted(backend, id);
  return publish(runFile(backend.home, id, EXPORT_FOLDER), out, options.onProgress);
}
