import type { Backend } from "./backends/store.ts";
import type { CleanOptions } from "./cleaning/clean-job.ts";
import type { CleanReport } from "./cleaning/clean-report.ts";
import type { Config } from "./config/schema.ts";
import type { Report } from "./report/report.ts";
import type { BuildOptions } from "./run/plan-run.ts";
import type { Status } from "./run/status.ts";

export { defineConfig, loadConfig } from "./config/load.ts";
export type { Config, ConfigInput } from "./config/schema.ts";
export type { DecontaminateOptions, DecontaminateResult } from "./decontamination/decontaminate.ts";
export { CrosscotError, InterruptedError, PausedError, UsageError } from "./errors.ts";
export type { Plan } from "./planning/plan.ts";
export type { SynthOptions, SynthReport } from "./run/synthesize.ts";
export type { ExportOptions } from "./trainers/export-dataset.ts";
export type { PushOptions } from "./trainers/push-dataset.ts";
export type { BuildOptions, CleanOptions, CleanReport, Report, Status };

/** Where a dataset is built: on this machine, or with `aws` in a deployed stack. */
export type Place = { aws?: { stack?: string } };

/** Each entry loads its own code when first called, so that importing the library costs next to nothing. */
function lazy<Args extends unknown[], Result>(
  load: () => Promise<(...args: Args) => Promise<Result>>,
): (...args: Args) => Promise<Result> {
  return async (...args) => (await load())(...args);
}

/** Builds a dataset, or resumes it. Throws `PausedError` when it must wait for budget, a key or a server. */
export async function build(config: Config, { aws, ...options }: BuildOptions & Place): Promise<Report> {
  if (aws) return (await import("./cloud/build-on-aws.ts")).buildOnAws(config, { ...options, ...aws });
  return (await import("./run/local-run.ts")).buildLocally(config, options);
}

async function withBackend<T>(
  config: Config,
  { aws }: Place,
  use: (backend: Backend) => Promise<T>,
): Promise<T | undefined> {
  if (aws) return use(await (await import("./cloud/connect.ts")).awsBackendFor(config, aws.stack));
  return (await import("./run/local-status.ts")).withLocalState(config, use);
}

/** Progress and spend. Undefined for a dataset that has never been run. */
export async function status(config: Config, place: Place = {}): Promise<Status | undefined> {
  return withBackend(config, place, (await import("./run/status.ts")).readStatus);
}

/** Asks a run to finish its calls in flight and pause. False if none is under way. */
export async function stop(config: Config, place: Place = {}): Promise<boolean> {
  return (await withBackend(config, place, (await import("./run/status.ts")).requestStop)) ?? false;
}

/** Downloads a dataset that has finished on AWS. */
export const pull = lazy(async () => (await import("./cloud/pull.ts")).pull);

/** Checks the inputs, and estimates calls, dollars and hours. It calls no model. */
export const plan = lazy(async () => (await import("./planning/plan.ts")).plan);

/** The LLaVA-CoT recipe. */
export async function clean({ aws, ...options }: CleanOptions & Place): Promise<CleanReport> {
  if (aws) return (await import("./cloud/clean-on-aws.ts")).cleanOnAws(options, aws.stack);
  return (await import("./cleaning/clean-locally.ts")).cleanLocally(options);
}

/** Lists the pictures of a folder, archive or dataset that are copies of a benchmark's. */
export const decontaminate = lazy(async () => (await import("./decontamination/decontaminate.ts")).decontaminate);

/** Writes a config's puzzles, with their pictures, as native rows. */
export const synthesize = lazy(async () => (await import("./run/synthesize.ts")).synthesize);

/** Writes a built or cleaned dataset in a trainer's format. */
export const exportDataset = lazy(async () => (await import("./trainers/export-dataset.ts")).exportDataset);

/** Uploads a dataset to the Hugging Face Hub. */
export const pushDataset = lazy(async () => (await import("./trainers/push-dataset.ts")).pushDataset);
