// Puzzles that come from a source were cut by an earlier command, which may not have had this run's benchmarks.
// Their crops would escape the check, so it is made on the photos that they were cut from.
import type { Config, SourceConfig } from "../config/schema.ts";
import type { References } from "../decontamination/write-index.ts";
import { reportsOf } from "../export/source-reports.ts";
import { shelfAt } from "../files/shelf.ts";
import { readReceipt } from "../layout/out-folder.ts";
import type { ImageRef, Question, Roots } from "../sample/question.ts";
import { foldersAround } from "../sources/image-roots.ts";

function parentsRoot(source: string | undefined): string {
  return `parents of ${source}`;
}

async function wasChecked(source: SourceConfig, config: Config, { benchmarks }: References): Promise<boolean> {
  return (await reportsOf(source)).some(
    ({ decontamination: before }) =>
      (before?.rule === "robust" || before?.rule === config.decontaminate?.rule) &&
      benchmarks.every(({ name, images }) =>
        before?.benchmarks?.some((one) => one.name === name && one.images === images),
      ),
  );
}

/** Where the command that wrote a source had its photos, if they are still there. */
async function recordedPhotos(source: SourceConfig): Promise<string[]> {
  const found: string[] = [];
  for (const folder of foldersAround(source)) {
    const receipts = await Promise.all([readReceipt(folder, "synth"), readReceipt(folder, "run")]);
    for (const location of receipts.flatMap((receipt) => receipt?.photos ?? [])) {
      if (await shelfAt(location).catch(() => undefined)) found.push(location);
    }
  }
  return found;
}

/** A root for the parent photos of each source that does not say that it was checked against `references`. */
export async function parentRoots(config: Config, roots: Roots, references: References): Promise<Roots> {
  const parents: Roots = {};
  for (const source of config.sources) {
    if (await wasChecked(source, config, references)) continue;
    const locations = [await recordedPhotos(source), config.synthetic?.photos ?? [], roots[source.name] ?? []];
    parents[parentsRoot(source.name)] = [...new Set(locations.flat())];
  }
  return parents;
}

/** The photo that must pass the checks along with a source's question, if there is one. */
export function parentToCheck(roots: Roots, { synthesis, images }: Question): ImageRef | undefined {
  const root = parentsRoot(images[0]?.root);
  return synthesis && root in roots ? { root, path: synthesis.parent.path } : undefined;
}
