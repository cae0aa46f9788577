import type { SourceConfig } from "../config/schema.ts";
import { getOrAdd } from "../get-or-add.ts";
import { isRejection } from "../sample/drop.ts";
import { draw } from "../seeded.ts";
import type { Candidate } from "./candidates.ts";
import { capFor } from "./selection.ts";

/**
 * Each entry draws a rank from the seed and its own content, and a cap keeps the lowest ranks. So a higher cap only
 * adds rows, and memory follows the caps, not the file. Only questions use up a cap. Drops pass at the same rate,
 * which keeps the share of unusable rows true.
 */
export async function measureCaps(
  rows: AsyncIterable<Candidate>,
  source: SourceConfig,
  seed: number,
): Promise<(row: Candidate) => boolean> {
  const sourceCap = (name: string): number => capFor(source.max_per_source, name);
  const categoryCap = (name: string): number => capFor(source.max_per_category, name);
  const seen = new Map<string, { all: Lowest; byCategory: Map<string, Lowest> }>();
  for await (const { labels, identity, read } of rows) {
    const group = getOrAdd(seen, labels.source, () => ({
      all: new Lowest(sourceCap(labels.source)),
      byCategory: new Map<string, Lowest>(),
    }));
    const cell = getOrAdd(group.byCategory, labels.category, () => new Lowest(categoryCap(labels.category)));
    const rank = draw(seed, "cap", identity);
    if (!(group.all.wants(rank) || cell.wants(rank)) || isRejection(read().entry)) continue;
    group.all.add(rank);
    cell.add(rank);
  }

  // A category's cap applies to what the sub-datasets' caps leave.
  const sourceBounds = new Map<string, number>();
  const categories = new Map<string, Lowest>();
  for (const [subDataset, { all, byCategory }] of seen) {
    const bound = all.trim();
    sourceBounds.set(subDataset, bound);
    for (const [name, cell] of byCategory) {
      const category = getOrAdd(categories, name, () => new Lowest(categoryCap(name)));
      for (const rank of cell.ranks) if (rank < bound) category.add(rank);
    }
  }
  const categoryBounds = new Map([...categories].map(([name, lowest]) => [name, lowest.trim()]));
  return ({ labels, identity }) =>
    draw(seed, "cap", identity) <
    Math.min(sourceBounds.get(labels.source) ?? 1, categoryBounds.get(labels.category) ?? 1);
}

/** The lowest `cap + 1` ranks, trimmed now and then, which is cheaper than a heap. */
class Lowest {
  ranks: number[] = [];
  readonly #cap: number;
  /** No higher rank can be among them. */
  #ceiling: number;

  constructor(cap: number) {
    this.#cap = cap;
    this.#ceiling = cap === 0 ? 0 : 1;
  }

  wants(rank: number): boolean {
    return rank < this.#ceiling && this.#cap !== Number.POSITIVE_INFINITY;
  }

  add(rank: number): void {
    if (this.wants(rank) && this.ranks.push(rank) > 1.25 * this.#cap + 64) this.trim();
  }

  /** Gives the rank that at most `cap` ranks are below. */
  trim(): number {
    this.ranks = this.ranks.sort((a, b) => a - b).slice(0, this.#cap + 1);
    this.#ceiling = this.ranks[this.#cap] ?? this.#ceiling;
    return this.#ceiling;
  }
}
