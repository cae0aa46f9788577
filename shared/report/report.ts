import { DATASET_FORMAT } from "../layout/dataset-files.ts";
import type { Tier } from "../layout/tiers.ts";
import type { Role, Spend } from "../models/spend.ts";
import { DROP_REASONS, type DropReason } from "../sample/drop.ts";
import { describeMethod, type Method, publicModel } from "./method.ts";
import type { RunFacts } from "./run-facts.ts";
import type { Grouping, Table, Tally, YieldCounts } from "./tally.ts";

/** Here `chance` is the share of the asked questions that blind guessing would get right. */
export type Yield = { name: string } & YieldCounts;

/** Audits with a planted false line, how many of them were caught, and a 95% interval of that share. */
export type Recall = { planted: number; caught: number; low: number; high: number };

export type Auditor = { model: string; pass: number; fail: number; unreadable: number; recall: Recall | null };

/** Of the kept `rows` where a shortcut applies, how many it gets `right`, and the share that guessing would. */
export type Shortcut = { rows: number; right: number; chance: number };

/** The content of report.json. */
export type Report = {
  format: number;
  name: string;
  ingested: number;
  kept: number;
  dropped: Partial<Record<DropReason, number>>;
  spend_usd: number;
  tiers: Record<Tier, number>;
  yield: Record<Grouping, Yield[]>;
  /** Rows for each gold letter, from A on, before and after the rebalance. */
  letters: { options: number; before: number[]; after: number[] }[];
  auditors: Auditor[];
  second_teachers: { model: string; agrees: number; disagrees: number; no_answer: number }[];
  shortcuts: { none_of_the_choices: Shortcut; longest_option: Shortcut };
  /** Dropped rows by `source: folder/`. */
  missing_images: Record<string, number>;
  /** Dropped rows by benchmark. */
  contaminated: Record<string, number>;
  spend: {
    per_kept_row_usd: number | null;
    unconfirmed_usd: number;
    lines: { role: Role; model: string; calls: number; input_tokens: number; output_tokens: number; usd: number }[];
  };
  method: Method;
  /** Pictures that come with the dataset, and uses of a path that got its source's name in front. */
  images: { synthetic: number; embedded: number; tars: string[]; renamed: number };
};

/** Wilson's score interval, which stays honest for the few trials and extreme shares that planted audits give. */
function wilson(successes: number, trials: number): { low: number; high: number } {
  const z = 1.96;
  const centre = successes + z ** 2 / 2;
  const spread = z * Math.sqrt((successes * (trials - successes)) / trials + z ** 2 / 4);
  const bound = (value: number): number => Number((value / (trials + z ** 2)).toFixed(4));
  return { low: Math.abs(bound(centre - spread)), high: bound(centre + spread) };
}

function yields(groups: Tally[Grouping]): Yield[] {
  return [...groups]
    .map(([name, counts]) => ({ name, ...counts, chance: Number((counts.chance / (counts.asked || 1)).toFixed(4)) }))
    .sort((a, b) => b.kept - a.kept || b.ingested - a.ingested);
}

function rowsBy(table: Table): Record<string, number> {
  const counts = [...table].map(([name, { rows = 0 }]) => [name, rows] as const);
  return Object.fromEntries(counts.sort((a, b) => b[1] - a[1]));
}

function shortcut({ rows = 0, right = 0, chance = 0 }: Record<string, number> = {}): Shortcut {
  return { rows, right, chance: Number((chance / (rows || 1)).toFixed(4)) };
}

function letters({ lettersBefore, lettersAfter }: Tally): Report["letters"] {
  const counts = (table: Table, options: number): number[] =>
    Array.from({ length: options }, (_, index) => table.get(String(options))?.[index] ?? 0);
  return [...lettersBefore.keys()]
    .map(Number)
    .sort((a, b) => a - b)
    .map((options) => ({ options, before: counts(lettersBefore, options), after: counts(lettersAfter, options) }));
}

export function buildReport(run: RunFacts, tally: Tally, spend: Spend, images: Report["images"]): Report {
  const kept = tally.tiers.all;
  const dropped = Object.keys(DROP_REASONS).flatMap((reason) => {
    const rows = tally.dropped.get(reason)?.rows;
    return rows ? [[reason, rows] as const] : [];
  });
  return {
    format: DATASET_FORMAT,
    name: run.config.name,
    ingested: [...tally.source.values()].reduce((sum, { ingested }) => sum + ingested, 0),
    kept,
    dropped: Object.fromEntries(dropped),
    spend_usd: spend.usd,
    tiers: tally.tiers,
    yield: {
      source: yields(tally.source),
      category: yields(tally.category),
      family: yields(tally.family),
      teacher: yields(tally.teacher),
    },
    letters: letters(tally),
    auditors: [...tally.auditors].map(([model, { pass = 0, fail = 0, unreadable = 0, planted, caught = 0 }]) => {
      return {
        model,
        pass,
        fail,
        unreadable,
        recall: planted ? { planted, caught, ...wilson(caught, planted) } : null,
      };
    }),
    second_teachers: [...tally.secondTeachers].map(([model, agrees]) => {
      return { model, agrees: agrees.true ?? 0, disagrees: agrees.false ?? 0, no_answer: agrees.null ?? 0 };
    }),
    shortcuts: {
      none_of_the_choices: shortcut(tally.shortcuts.get("none")),
      longest_option: shortcut(tally.shortcuts.get("longest")),
    },
    missing_images: rowsBy(tally.missingImages),
    contaminated: rowsBy(tally.benchmarks),
    spend: {
      per_kept_row_usd: kept ? spend.usd / kept : null,
      unconfirmed_usd: spend.unconfirmedUsd,
      lines: spend.lines.map(({ role, model, calls, inputTokens, outputTokens, usd }) => {
        return { role, model: publicModel(model), calls, input_tokens: inputTokens, output_tokens: outputTokens, usd };
      }),
    },
    method: describeMethod(run),
    images,
  };
}
