import { getOrAdd } from "../get-or-add.ts";
import { inTier, TIERS, type Tier } from "../layout/tiers.ts";
import { DROP_REASONS, type Drop, isRejection } from "../sample/drop.ts";
import { NONE_OF_THE_CHOICES, type Question } from "../sample/question.ts";
import type { Outcome, Verified } from "../sample/sample.ts";
import { publicModel } from "./method.ts";

/** A column may hold a different value in every row. Past this many, the rest are counted together. */
const MAX_GROUPS = 500;
const OTHERS = "(others)";

export type Grouping = "source" | "category" | "family" | "teacher";

/** `chance` is how many of the asked questions blind guessing would get right. */
export type YieldCounts = Record<"ingested" | "asked" | "verified" | "kept" | "chance", number>;

/** Counts by group, then by what is counted. */
export type Table = Map<string, Record<string, number>>;

/** Running counts over every outcome. Its size does not grow with the run. */
export type Tally = Record<
  | "dropped"
  | "missingImages"
  | "benchmarks"
  | "lettersBefore"
  | "lettersAfter"
  | "auditors"
  | "secondTeachers"
  | "shortcuts",
  Table
> &
  Record<Grouping, Map<string, YieldCounts>> & { tiers: Record<Tier, number> };

export function newTally(): Tally {
  return {
    source: new Map(),
    category: new Map(),
    family: new Map(),
    teacher: new Map(),
    dropped: new Map(),
    missingImages: new Map(),
    benchmarks: new Map(),
    lettersBefore: new Map(),
    lettersAfter: new Map(),
    auditors: new Map(),
    secondTeachers: new Map(),
    shortcuts: new Map(),
    tiers: { all: 0, audited: 0, agreed: 0 },
  };
}

function rowOf<Row>(table: Map<string, Row>, group: string, empty: () => Row): Row {
  return getOrAdd(table, table.has(group) || table.size < MAX_GROUPS ? group : OTHERS, empty);
}

function add(table: Table, group: string, key: string | number, amount = 1): void {
  const row = rowOf(table, group, (): Record<string, number> => ({}));
  row[key] = (row[key] ?? 0) + amount;
}

/** How often a blind guess is right. */
function chanceOf({ gold, options, images }: Question): number {
  if (gold.kind === "option") return 1 / options.length;
  if (gold.kind === "image") return 1 / images.length;
  return gold.kind === "yes-no" ? 0.5 : 0;
}

function countLetter(table: Table, { gold, options }: Question): void {
  if (gold.kind === "option") add(table, String(options.length), gold.index);
}

function countShortcuts(table: Table, { gold, options }: Question): void {
  if (gold.kind !== "option") return;
  const count = (name: string, index: number): void => {
    add(table, name, "rows");
    add(table, name, "right", Number(index === gold.index));
    add(table, name, "chance", 1 / options.length);
  };
  const none = options.indexOf(NONE_OF_THE_CHOICES);
  if (none >= 0) count("none", none);
  const lengths = options.map((option) => option.length);
  const longest = Math.max(...lengths);
  if (lengths.indexOf(longest) === lengths.lastIndexOf(longest)) count("longest", lengths.indexOf(longest));
}

/** The first folder of a path: what M4 ships as one archive. */
function missingFolder({ question, detail, source }: Drop): string {
  const named = question?.images.filter(({ path }) => detail.includes(path)) ?? [];
  const image = named.sort((a, b) => b.path.length - a.path.length)[0] ?? question?.images[0];
  return image ? `${image.root}: ${/^(?:\.?\/)?([^/]+\/)/.exec(image.path)?.[1] ?? "./"}` : source;
}

function countDrop(tally: Tally, drop: Drop): void {
  add(tally.dropped, drop.reason, "rows");
  if (drop.reason === "missing_image") add(tally.missingImages, missingFolder(drop), "rows");
  if (drop.copy) add(tally.benchmarks, drop.copy.match.benchmark, "rows");
}

function countKept(tally: Tally, sample: Verified): void {
  for (const tier of TIERS) if (inTier(sample, tier)) tally.tiers[tier]++;
  countLetter(tally.lettersAfter, sample);
  countShortcuts(tally.shortcuts, sample);
  const { audit, second } = sample;
  if (audit) add(tally.auditors, publicModel(audit.model), audit.result ?? "unreadable");
  if (second) add(tally.secondTeachers, publicModel(second.model), String(second.agrees));
}

function countYield(tally: Tally, before: Outcome, kept: boolean): void {
  const question = isRejection(before) ? before.question : before;
  const asked = !isRejection(before) || ["teach", "judge"].includes(DROP_REASONS[before.reason][0]);
  const chance = asked && question ? chanceOf(question) : 0;
  const count = (groups: Tally[Grouping], name?: string): void => {
    if (name === undefined) return;
    const row = rowOf(groups, name, () => ({ ingested: 0, asked: 0, verified: 0, kept: 0, chance: 0 }));
    row.ingested++;
    row.asked += Number(asked);
    row.verified += Number(!isRejection(before));
    row.kept += Number(kept);
    row.chance += chance;
  };
  count(tally.source, before.source);
  count(tally.category, question?.category);
  count(tally.family, question?.taskFamily);
  if (asked) count(tally.teacher, before.teacherModel && publicModel(before.teacherModel));
}

/** Counts one sample, as it was before the rebalance and after. */
export function countOutcome(tally: Tally, before: Outcome, after: Outcome): void {
  countYield(tally, before, !isRejection(after));
  if (!isRejection(before)) countLetter(tally.lettersBefore, before);
  if (!isRejection(before) && before.planted) {
    const auditor = publicModel(before.planted.model);
    add(tally.auditors, auditor, "planted");
    add(tally.auditors, auditor, "caught", Number(before.planted.caught));
  }
  if (isRejection(after)) countDrop(tally, after);
  else countKept(tally, after);
}
