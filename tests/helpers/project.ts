import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { stringify } from "yaml";
import { build, loadConfig } from "../../shared/index.ts";
import { cli, startCli } from "./cli.ts";
import { readJsonl } from "./folders.ts";

const PICTURES = 6;
const pictures = await Promise.all(
  Array.from({ length: PICTURES }, (_, index) => {
    const background = { r: index * 40, g: 200 - index * 30, b: 90 };
    return sharp({ create: { width: 96, height: 64, channels: 3, background } })
      .jpeg()
      .toBuffer();
  }),
);

/** A question whose gold is the option that the scripted teacher usually picks. */
export function question(id, changes = {}) {
  return {
    id: `q${id}`,
    images: [`pictures/${id % PICTURES}.jpg`, `pictures/${(id + 1) % PICTURES}.jpg`],
    question: `What is on the table in both views of scene ${id}?`,
    options: ["an apple", "a book", "a candle", "a drum"],
    gold: "an apple",
    ...changes,
  };
}

export function questions(count, changes = {}) {
  return Array.from({ length: count }, (_, id) => question(id, changes));
}

/** The settings of a dataset whose models all live on `url`: luna teaches and terra audits. */
export function settingsFor(url, { models = {}, every = {}, ...settings } = {}) {
  const usual = { luna: { model: "gpt-5.6-luna" }, terra: { model: "gpt-5.6-terra" }, older: { model: "gpt-5.4" } };
  const aliases = Object.keys({ ...usual, ...models });
  return {
    name: "test",
    sources: [{ path: "questions.jsonl" }],
    decontaminate: "none",
    models: Object.fromEntries(
      aliases.map((alias) => [alias, { base_url: url, ...usual[alias], ...every, ...models[alias] }]),
    ),
    teachers: ["luna"],
    auditors: ["terra"],
    budget_usd: 1000,
    planted_audits: 0,
    ...settings,
  };
}

/** A user's folder with pictures, rows and a config. In `settings`, `every` is merged into each model. */
export function writeProject(folder, url, rows, settings = {}) {
  const config = join(folder, "crosscot.yaml");
  const out = join(folder, "out");
  const project = {
    folder,
    config,
    out,
    setRows: (all) =>
      writeFileSync(join(folder, "questions.jsonl"), all.map((row) => `${JSON.stringify(row)}\n`).join("")),
    /** Replaces the config: the first settings, with `changes` over them. */
    configure: (changes = {}) => writeFileSync(config, stringify(settingsFor(url, { ...settings, ...changes }))),
    /** Through the library, in this process. */
    build: async (options = {}) => build(await loadConfig(config), { out, ...options }),
    /** Through the CLI. */
    start: (args = [], env = {}) => startCli(["run", "--out", out, ...args], { cwd: folder, env }),
    run: (args = [], env = {}) => project.start(args, env).ended,
    cli: (...args) => cli(args, { cwd: folder }),
    isFinished: () => existsSync(join(out, "report.json")),
    report: () => JSON.parse(readFileSync(join(out, "report.json"), "utf8")),
    rows: () => readJsonl(join(out, "train.jsonl")),
    dropped: () => readJsonl(join(out, "dropped.jsonl")),
  };
  mkdirSync(join(folder, "pictures"), { recursive: true });
  for (const [index, bytes] of pictures.entries()) writeFileSync(join(folder, "pictures", `${index}.jpg`), bytes);
  project.setRows(rows);
  project.configure();
  return project;
}
