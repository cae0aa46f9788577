import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { locate } from "../backends/blobs.ts";
import { retirementNotice } from "../config/model-catalog.ts";
import { sameModel } from "../config/model-identity.ts";
import type { Config } from "../config/schema.ts";
import { UsageError } from "../errors.ts";
import type { Model } from "../models/model.ts";
import { isPaid, resolveModels } from "../models/resolve-models.ts";
import { EMBEDDED_ROOT, PHOTOS_ROOT, type Roots, SYNTHETIC_ROOT } from "../sample/question.ts";
import { imageRootsOf } from "../sources/image-roots.ts";
import { readRecords } from "../sources/read-records.ts";
import type { Run } from "./run.ts";
import { parentRoots } from "./source-parents.ts";
import type { Status } from "./status.ts";

export type Listeners = {
  /** What a slow free step is doing. */
  onProgress?: (text: string) => void;
  /** Something that the user should know, once. */
  onNotice?: (text: string) => void;
};

export type BuildOptions = Listeners & {
  out: string;
  /** Build a seeded sample of this many questions. The full run reuses its replies. */
  limit?: number;
  /** Make no call, and export the samples that are finished. */
  partial?: boolean;
  /** Aborting lets the calls in flight finish. */
  signal?: AbortSignal;
  onStatus?: (status: Status) => void;
};

export function noticesOn(config: Config, models: Record<string, Model>): string[] {
  const retiring = Object.values(models).map((model) => retirementNotice(model.model, model.base_url));
  const named = (alias: string): string[] => [models[alias]?.model ?? ""];
  const unaudited = Object.keys(config.teachers)
    .filter(
      (teacher) =>
        config.auditors.length > 0 && config.auditors.every((auditor) => sameModel(named(auditor), named(teacher))),
    )
    .map(
      (teacher) => `No auditor is another model than the teacher "${teacher}", so its rows will have no visual_audit.`,
    );
  return [...new Set([...retiring.filter((notice) => notice !== undefined), ...unaudited])];
}

/**
 * Following the variable would send the key to a server that the config does not name. Ignoring it could send a
 * proxy's key to OpenAI.
 */
function refuseBaseUrlVariable(models: Record<string, Model>): void {
  const model = Object.values(models).find(({ api_key_env, base_url }) => api_key_env && !base_url);
  if (!model || !process.env.OPENAI_BASE_URL) return;
  throw new UsageError(
    `OPENAI_BASE_URL is set, but crosscot takes servers from the config alone. Give models.${model.alias} a ` +
      "base_url and an api_key_env, or unset the variable.",
  );
}

/** The models of a run that is about to make calls, refused if it could not keep to a budget. */
export async function modelsToRun(config: Config): Promise<Record<string, Model>> {
  const models = await resolveModels(config);
  refuseBaseUrlVariable(models);
  const paid = Object.values(models).find(isPaid);
  if (paid && config.budget_usd === undefined) {
    throw new UsageError(
      `budget_usd: missing, and models.${paid.alias} costs money. Set the most that this dataset may spend; ` +
        "`crosscot plan` estimates what it needs.",
    );
  }
  return models;
}

/** Fixes everything about a run whose working folder is `home`. It builds the benchmark index if that is stale. */
export async function planRun(
  config: Config,
  models: Record<string, Model>,
  home: string,
  options: Listeners & Pick<BuildOptions, "limit" | "partial"> = {},
): Promise<Run> {
  const roots: Roots = {};
  for (const source of config.sources) roots[source.name] = await imageRootsOf(source);
  roots[PHOTOS_ROOT] = config.synthetic?.photos ?? [...new Set(Object.values(roots).flat())];
  roots[SYNTHETIC_ROOT] = [locate(home, "pictures")];
  roots[EMBEDDED_ROOT] = roots[SYNTHETIC_ROOT];
  for (const notice of noticesOn(config, models)) options.onNotice?.(notice);
  let references: Run["references"];
  if (config.decontaminate) {
    // A mistyped source should not have to wait for gigabytes of benchmarks.
    for (const { path } of config.sources) for await (const _ of readRecords(path, path)) break;
    const { buildIndex } = await import("../decontamination/reference-index.ts");
    references = await buildIndex(
      config.decontaminate,
      join(config.folder, ".crosscot", "references"),
      options.onProgress,
    );
    Object.assign(roots, await parentRoots(config, roots, references));
  }
  const files = Object.fromEntries(config.sources.map(({ name, path }) => [name, path]));
  const id = `${new Date().toISOString().replace(/\D/g, "").slice(0, 14)}-${randomUUID().slice(0, 8)}`;
  return { id, config, models, files, roots, references, limit: options.limit, partial: options.partial };
}
