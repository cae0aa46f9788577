import type { SourceConfig } from "../config/schema.ts";
import { getOrAdd } from "../get-or-add.ts";
import type { Entry } from "../sample/drop.ts";
import { type Candidate, candidatesOf, dropped, labelsOf } from "./candidates.ts";
import { measureCaps } from "./caps.ts";
import { fieldsOf, malformed } from "./fields.ts";
import { subDatasetOf } from "./read-parts.ts";
import { readRecords } from "./read-records.ts";
import { checkNames, isIncluded, lookUp } from "./selection.ts";

export type SourceContext = {
  /** Where the file is read now, which may be a copy. Names and messages go by the source. */
  location: string;
  seed: number;
  /** Sub-dataset to category, over the built-in table. */
  categories: Record<string, string>;
  /** Stores a picture that came inside the file. It may be called again for the same one. */
  keepImage(path: string, bytes: Uint8Array): Promise<void>;
};

/** Every question of a source, or the reason why it is none, in the file's order. Caps cost a second pass. */
export async function* readSource(source: SourceConfig, context: SourceContext): AsyncGenerator<Entry> {
  const isCapped = source.max_per_source !== undefined || source.max_per_category !== undefined;
  const fits = isCapped ? await measureCaps(includedRows(source, context), source, context.seed) : () => true;
  for await (const row of includedRows(source, context)) {
    if (!fits(row)) continue;
    const { entry, images } = row.read();
    for (const { path, bytes } of images) if (bytes) await context.keepImage(path, bytes);
    yield entry;
  }
}

async function* includedRows(source: SourceConfig, { location, categories }: SourceContext): AsyncGenerator<Candidate> {
  const subDatasets = new Map<string, { included: boolean; category: string | undefined }>();
  const seenCategories = new Set<string>();
  for await (const record of readRecords(source.path, location)) {
    const origin = `${record.file}:${record.row}`;
    if ("problem" in record) {
      const read: Candidate["read"] = () => dropped(malformed(record.problem), origin, source.name, origin);
      // Its sub-dataset is unknown, so no setting can be said to leave it out.
      yield { labels: { source: "", category: "", taskFamily: "" }, identity: [origin], read };
      continue;
    }
    const fields = fieldsOf(record.value);
    const name = subDatasetOf(fields) ?? source.name;
    const { included, category } = getOrAdd(subDatasets, name, () => ({
      included: isIncluded(source, name),
      category: lookUp(categories, name),
    }));
    const labels = labelsOf(fields, name, source, category);
    seenCategories.add(labels.category);
    if (included) for (const candidate of candidatesOf(fields, origin, labels, source)) yield candidate;
  }
  checkNames(source, new Set(subDatasets.keys()), seenCategories);
}
