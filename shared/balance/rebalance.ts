import type { Config } from "../config/schema.ts";
import type { Drop } from "../sample/drop.ts";
import { letterOf } from "../sample/question.ts";
import type { Verified } from "../sample/sample.ts";
import { draw } from "../seeded.ts";
import { sum } from "../sum.ts";
import { isMovable, moveGold } from "./move-gold.ts";
import { add, type LetterCensus, planLetters } from "./plan-letters.ts";

/** The first pass's counts, by number of options. Plain JSON, so that it fits in a checkpoint. */
export type Census = Record<string, LetterCensus>;

/** Rows by gold letter, A first, for one number of options. */
export type LetterCounts = { options: number; before: number[]; after: number[]; moved: number; dropped: number };

/** The second pass's state, also plain JSON. `letters` is final from the start, and is for the report. */
export type Balancer = {
  seed: number;
  letters: LetterCounts[];
  /** By number of options, then by letter: how many of the rows to come go to each letter, and are [kept, dropped]. */
  left: Record<string, { moves: number[][]; fates: number[][] }>;
};

export function newCensus(): Census {
  return {};
}

export function countRow(census: Census, row: Verified): void {
  if (row.gold.kind !== "option") return;
  const counts = census[row.options.length] ?? { rows: row.options.map(() => 0), movable: row.options.map(() => 0) };
  census[row.options.length] = counts;
  add(counts.rows, row.gold.index, 1);
  if (isMovable(row)) add(counts.movable, row.gold.index, 1);
}

export function startBalancing(census: Census, mode: Config["balance"], seed: number): Balancer {
  const balancer: Balancer = { seed, letters: [], left: {} };
  for (const [options, counts] of Object.entries(census)) {
    const { moves, moved, kept } = planLetters(counts, mode);
    balancer.left[options] = { moves, fates: kept.map((count, letter) => [count, (moved[letter] ?? 0) - count]) };
    balancer.letters.push({
      options: Number(options),
      before: [...counts.rows],
      after: kept,
      moved: sum(moves.flatMap((targets, from) => targets.toSpliced(from, 1))),
      dropped: sum(moved) - sum(kept),
    });
  }
  return balancer;
}

/** Draws from an urn without putting back. So quotas are met exactly, and every row has the same chance. */
function takeFrom(urn: number[] | undefined, ...salt: unknown[]): number {
  const total = sum(urn ?? []);
  if (!urn || total === 0) throw new Error("The rows being balanced are not the rows that were counted");
  let ticket = urn.includes(total) ? 0 : Math.floor(draw("balance", ...salt, total) * total);
  const taken = urn.findIndex((count) => {
    ticket -= count;
    return ticket < 0;
  });
  add(urn, taken, -1);
  return taken;
}

/** Give it each counted row once. It updates `balancer`, and never `row`. */
export function balanceRow(balancer: Balancer, row: Verified): Verified | Drop {
  if (row.gold.kind !== "option") return row;
  const [options, from] = [row.options.length, row.gold.index];
  const left = balancer.left[options];
  const targets = left?.moves[from];
  const mayMove = targets?.some((count, letter) => count > 0 && letter !== from) && isMovable(row);
  const to = mayMove ? takeFrom(targets, balancer.seed, "move", options, from) : from;
  if (takeFrom(left?.fates[to], balancer.seed, "drop", options, to) === 0) {
    return to === from ? row : moveGold(row, from, to);
  }
  const detail = `Too many rows with ${options} options have the gold ${letterOf(to)}`;
  return {
    uid: row.uid,
    source: row.source,
    reason: "rebalanced",
    detail,
    question: row,
    teacherModel: row.teacherModel,
  };
}
