import { z } from "zod";

export const BUILTIN_MODEL = "builtin/pixel-solver";

/** The name of an environment variable. Most keys are too long, or hold a dash, and so cannot pass for one. */
export const KEY_NAME: RegExp = /^[A-Za-z_]\w{0,63}$/;

export const LEAK_PHRASES: readonly string[] = [
  "standard answer",
  "correct answer",
  "reference answer",
  "given answer",
  "provided answer",
];

const text = z.string().min(1);
const count = z.int().nonnegative();
const positive = z.int().positive();
const share = z.number().min(0).max(1);
const oneOrMore = z.union([text.transform((one) => [one]), z.array(text).min(1)]);
const none = z.literal("none");

const source = z.strictObject({
  path: text.describe("Native rows, M4, LLaVA, ShareGPT or Mantis records, CSV, TSV, Parquet, or a crosscot dataset"),
  images: oneOrMore.optional().describe("Folder, zip, tar or folder of zips. Default: the folder of `path`"),
  name: text.optional().describe("Default: the file's name without its ending"),
  license: text.optional().describe("Licence of this source's rows, for the dataset card"),
  include: z.array(text).optional().describe("Keep only rows of these sub-datasets"),
  exclude: z.array(text).optional().describe("Leave out rows of these sub-datasets"),
  max_per_source: z
    .union([positive, z.record(text, count)])
    .optional()
    .describe("Seeded cap on rows a sub-dataset"),
  max_per_category: z
    .union([positive, z.record(text, count)])
    .optional()
    .describe("Seeded cap on rows a category"),
});

const synthetic = z.strictObject({
  photos: oneOrMore.optional().describe("Folder or archive of parent photos. Default: the sources' image roots"),
  license: text.optional().describe("Licence of the photos, for the dataset card"),
  jigsaw: count.default(0),
  mirb_jigsaw: count.default(0),
  correspondence: count.default(0),
  abstention: share.default(0).describe("Share of puzzles, and of source rows with options, that become a pair"),
});

const decontaminate = z.strictObject({
  against: oneOrMore.describe("Benchmark files or folders, or blink, muirbench, mirb, mantis-eval"),
  rule: z.enum(["robust", "card"]).default("robust"),
});

const usdPerMillion = z.number().nonnegative();

const model = z.strictObject({
  model: text.describe("The model itself. Prices, image rules and independence go by this name"),
  deployment: text.optional().describe("The name sent to the server, where it differs (Azure)"),
  base_url: z
    .url({ protocol: /^https?$/ })
    .optional()
    .describe("Default: OpenAI"),
  api_key_env: z
    .string()
    .regex(KEY_NAME, "expected the name of an environment variable, not the key itself")
    .optional()
    .describe("Default: OPENAI_API_KEY for OpenAI, and no key for any other server"),
  price: z
    .strictObject({ input: usdPerMillion, output: usdPerMillion, cached_input: usdPerMillion.optional() })
    .optional()
    .describe("List price in USD per million tokens. Flex and batch pay half of it"),
  tier: z.enum(["standard", "flex", "batch"]).default("standard"),
  rpm: positive.optional().describe("Requests a minute. Default: learnt from the server"),
  tpm: positive.optional().describe("Tokens a minute. Default: learnt from the server"),
  concurrency: positive.optional().describe("Calls in flight. Default: 64, or 50 a Lambda"),
  max_output_tokens: positive
    .optional()
    .describe("Hidden reasoning included. Default: 8192 for reasoning models, 2048 for GPT-4, else 4096"),
  timeout_s: z.number().positive().optional().describe("Default: 300, or 900 on flex"),
  detail: z.enum(["low", "high"]).default("high"),
  reasoning_effort: z.enum(["none", "minimal", "low", "medium", "high", "xhigh"]).optional(),
  temperature: z.number().min(0).max(2).optional(),
});

export const configSchema = z.strictObject({
  name: z
    .string()
    .regex(/^[A-Za-z0-9][\w.-]{0,63}$/, "expected up to 64 letters, digits, dots, dashes and underscores")
    .describe('The scope of "asked once"'),
  seed: z.int().default(1),
  sources: z.array(z.union([text.transform((path) => ({ path })).pipe(source), source])).default([]),
  categories: z.record(text, text).default({}).describe("Sub-dataset to category, over the built-in table"),
  synthetic: synthetic.optional(),
  decontaminate: z.union([none, decontaminate]).optional(),
  models: z.record(text, model),
  teachers: z
    .union([
      oneOrMore.transform((aliases) => Object.fromEntries(aliases.map((alias) => [alias, 1]))),
      z.record(text, z.number().positive()),
    ])
    .describe("Aliases from `models`, or aliases with weights"),
  auditors: z.union([none, oneOrMore]).optional(),
  second_teachers: z.union([none.transform((): string[] => []), oneOrMore, z.array(text)]).default([]),
  judge: text.optional().describe("Needed for open-ended rows"),
  budget_usd: z.number().nonnegative().optional().describe("Hard cap on this dataset's total spend"),
  balance: z.enum(["bias", "exact", "none"]).default("bias").describe("What is dropped to even out gold letters"),
  leak_phrases: z.array(text).default(LEAK_PHRASES.filter((phrase) => phrase !== "correct answer")),
  planted_audits: share.default(0.02).describe("Share of audits repeated with a false line, to measure recall"),
  max_failed_share: share.default(0.5).describe("A source with more unusable rows than this stops the run"),
  min_usable_share: share.default(0.25).describe("A model with fewer usable early replies pauses the run"),
});

export type ConfigInput = z.input<typeof configSchema>;
export type ParsedConfig = z.output<typeof configSchema>;
export type ModelConfig = z.output<typeof model>;
export type SyntheticConfig = z.output<typeof synthetic>;
export type DecontaminateConfig = z.output<typeof decontaminate>;
export type SourceConfig = z.output<typeof source> & { name: string; images: string[] };

/** A checked config. Its paths are absolute or `s3://`, and its sources have distinct names. */
export type Config = Omit<ParsedConfig, "sources" | "auditors" | "decontaminate"> & {
  /** The folder that paths were relative to. */
  folder: string;
  sources: SourceConfig[];
  auditors: string[];
  decontaminate?: DecontaminateConfig;
};
