import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, parse, relative, resolve } from "node:path";
import { LineCounter, parseDocument } from "yaml";
import type { z } from "zod";
import { blobs, locate } from "../backends/blobs.ts";
import { messageOf, UsageError } from "../errors.ts";
import { EMBEDDED_ROOT, PHOTOS_ROOT, SYNTHETIC_ROOT } from "../sample/question.ts";
import { locateReferences } from "./benchmarks.ts";
import { checkRoles, type Problem } from "./check-roles.ts";
import { puzzleCount } from "./puzzle-count.ts";
import { type Config, type ConfigInput, configSchema, type ParsedConfig, type SourceConfig } from "./schema.ts";

const DEFAULT_CONFIG = "crosscot.yaml";

/** `needsModels: false` reads a config for a command that calls no model. */
type Options = { needsModels?: boolean };

function problemsOf(issue: z.core.$ZodIssue, above: PropertyKey[] = []): Problem[] {
  const path = [...above, ...issue.path];
  if (issue.code === "unrecognized_keys") {
    return issue.keys.map((key) => ({ path: [...path, key], message: "there is no such setting" }));
  }
  if (issue.input === undefined && issue.code !== "invalid_format") return [{ path, message: "missing" }];
  // Of a setting's several forms, the one that got furthest is the one that the user meant.
  const meant =
    issue.code === "invalid_union" &&
    issue.errors.find((form) => form.some((inner) => inner.path.length > 0 || inner.code === "unrecognized_keys"));
  return meant ? meant.flatMap((inner) => problemsOf(inner, path)) : [{ path, message: issue.message }];
}

function* checkInputs(config: ParsedConfig): Generator<Problem> {
  const { synthetic, sources } = config;
  const puzzles = puzzleCount(synthetic);
  if (sources.length === 0 && puzzles === 0) {
    yield { path: ["sources"], message: "there is nothing to build from. Add a source, or a count under `synthetic`" };
  } else if (sources.length === 0 && !synthetic?.photos) {
    yield { path: ["synthetic", "photos"], message: "missing. Name the folder of photos to cut puzzles from" };
  }
}

async function resolvePaths(parsed: ParsedConfig, folder: string): Promise<Config> {
  const at = (path: string): string => locate(folder, path.replace(/^~(?=\/)/, homedir()));
  const taken = new Set([SYNTHETIC_ROOT, EMBEDDED_ROOT, PHOTOS_ROOT]);
  const sources: SourceConfig[] = [];
  for (const source of parsed.sources) {
    const path = at(source.path);
    const wanted = source.name ?? parse(path).name;
    const choices = [wanted, `${basename(dirname(path))}-${wanted}`, `${wanted}-${sources.length + 1}`];
    const name = choices.find((choice) => !taken.has(choice)) ?? choices.join("-");
    taken.add(name);
    const isFile = path.startsWith("s3://") ? parse(path).ext !== "" : await blobs.stat(path);
    sources.push({ ...source, path, name, images: source.images?.map(at) ?? [isFile ? dirname(path) : path] });
  }
  const { synthetic, decontaminate, auditors } = parsed;
  const references = decontaminate === "none" ? undefined : decontaminate;
  return {
    ...parsed,
    folder,
    sources,
    auditors: auditors === "none" ? [] : (auditors ?? []),
    synthetic: synthetic && { ...synthetic, photos: synthetic.photos?.map(at) },
    decontaminate: references && {
      ...references,
      against: locateReferences(references.against, at),
    },
  };
}

function check(
  input: unknown,
  folder: string,
  placeOf: (path: PropertyKey[]) => string,
  options: Options,
): Promise<Config> {
  const { needsModels = true } = options;
  const filled = needsModels ? input : { models: {}, teachers: {}, ...(input as object) };
  const parsed = configSchema.safeParse(filled, { reportInput: true });
  const problems = parsed.success
    ? [...checkInputs(parsed.data), ...(needsModels ? checkRoles(parsed.data) : [])]
    : parsed.error.issues.flatMap((issue) => problemsOf(issue));
  if (parsed.success && problems.length === 0) return resolvePaths(parsed.data, folder);
  const lines = problems.map(({ path, message }) => `${placeOf(path)} ${path.join(".") || "the config"}: ${message}.`);
  throw new UsageError(lines.join("\n"));
}

/** Checks a config given as an object. Its paths are relative to `folder`, and its state lives there. */
export async function defineConfig(input: ConfigInput, folder = ".", options: Options = {}): Promise<Config> {
  return check(input, resolve(folder), () => "config", options);
}

/** Reads and checks a YAML config. */
export async function loadConfig(path = DEFAULT_CONFIG, options: Options = {}): Promise<Config> {
  const file = relative(".", path).startsWith("..") ? path : relative(".", path);
  const text = await readFile(path, "utf8").catch((error) => {
    const missing = error.code === "ENOENT";
    throw new UsageError(
      missing ? `${file} does not exist. \`crosscot init\` writes one.` : `${file}: ${messageOf(error)}`,
    );
  });
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true });
  const placeAt = (offset: number): string => `${file}:${lineCounter.linePos(offset).line}`;
  const [error] = document.errors;
  if (error) throw new UsageError(`${placeAt(error.pos[0])} is not valid YAML: ${error.message}.`);
  const placeOf = (path: PropertyKey[]): string => {
    const node = document.getIn(path, true) as { range?: [number] } | undefined;
    if (path.length === 0) return file;
    return node?.range ? placeAt(node.range[0]) : placeOf(path.slice(0, -1));
  };
  // A key with nothing after it is a setting left out.
  const settings = document.toJS({ reviver: (_key, value) => value ?? undefined }) ?? {};
  return check(settings, dirname(resolve(path)), placeOf, options);
}
