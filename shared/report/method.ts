import { basename, isAbsolute, relative, sep } from "node:path";
import { isS3 } from "../backends/blobs.ts";
import { BUILTIN_MODEL, type Config } from "../config/schema.ts";
import { RULE_TEXTS } from "../decontamination/thresholds.ts";
import type { RunFacts } from "./run-facts.ts";

type UsedModel = { model: string; role: string; settings: Record<string, string | number> };

/** How a dataset was made. It gets published, so it holds no server address, key name or absolute path. */
export type Method = {
  seed: number;
  sources: { name: string; file: string; image_roots: string[]; license: string | null }[];
  synthetic: { photos: string[]; license: string | null; counts: Record<string, number> } | null;
  models: UsedModel[];
  decontamination: {
    rule: "card" | "robust";
    thresholds: string;
    benchmarks: { name: string; images: number }[];
  } | null;
  balance: Config["balance"];
  leak_phrases: string[];
  /** Set for a preview: the number of questions asked for. */
  limit: number | null;
  partial: boolean;
};

/** A location as the config would give it, or only its last name where it lies outside the config's folder. */
function publicName(folder: string, location: string): string {
  if (isS3(location)) return basename(location);
  if (!isAbsolute(location)) return location;
  const path = relative(folder, location) || ".";
  return path.split(sep)[0] === ".." || isAbsolute(path) ? basename(location) : path.replaceAll(sep, "/");
}

/** A local server names a model by the folder that it loaded. */
export function publicModel(model: string): string {
  return isAbsolute(model) ? basename(model) : model;
}

function usedModels({ config, models }: RunFacts): UsedModel[] {
  const roles = {
    teacher: Object.keys(config.teachers),
    judge: config.judge ? [config.judge] : [],
    auditor: config.auditors,
    "second teacher": config.second_teachers,
  };
  return Object.entries(roles).flatMap(([role, aliases]) =>
    aliases.flatMap((alias) => {
      const found = models[alias];
      if (!found) return [];
      const { model, max_output_tokens, detail, reasoning_effort, temperature } = found;
      const weight = role === "teacher" && aliases.length > 1 ? config.teachers[alias] : undefined;
      const sent = model === BUILTIN_MODEL ? {} : { max_output_tokens, detail, reasoning_effort, temperature };
      const settings = Object.entries({ weight, ...sent }).flatMap(([key, value]) =>
        value === undefined ? [] : [[key, value] as const],
      );
      return [{ model: publicModel(model), role, settings: Object.fromEntries(settings) }];
    }),
  );
}

export function describeMethod(run: RunFacts): Method {
  const { config, references } = run;
  const rule = config.decontaminate?.rule ?? "robust";
  const name = (location: string): string => publicName(config.folder, location);
  const { photos = [], license = null, ...counts } = config.synthetic ?? {};
  return {
    seed: config.seed,
    sources: config.sources.map((source) => ({
      name: source.name,
      file: name(source.path),
      image_roots: source.images.map(name),
      license: source.license ?? null,
    })),
    synthetic: config.synthetic ? { photos: photos.map(name), license, counts } : null,
    models: usedModels(run),
    decontamination: references
      ? {
          rule,
          thresholds: RULE_TEXTS[rule],
          benchmarks: references.benchmarks.map((benchmark) => ({ ...benchmark, name: name(benchmark.name) })),
        }
      : null,
    balance: config.balance,
    leak_phrases: config.leak_phrases,
    limit: run.limit ?? null,
    partial: run.partial ?? false,
  };
}
