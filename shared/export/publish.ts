import pMap from "p-map";
import { blobs, isS3, joined, locate, readJson } from "../backends/blobs.ts";
import { CrosscotError, UsageError } from "../errors.ts";
import { count } from "../figures.ts";
import { DATASET_FORMAT, EMBEDDED_FOLDER, FILES, parquetName, tarName } from "../layout/dataset-files.ts";
import { checkFree, openOutFolder } from "../layout/out-folder.ts";
import type { Report } from "../report/report.ts";
import { imageRootsOf } from "../sources/image-roots.ts";
import { renderCard } from "./card.ts";
import { saveEditedCard } from "./card-seal.ts";
import { MANIFEST, type Manifest } from "./manifest.ts";
import { statedLicenses } from "./source-reports.ts";

const COPIES_AT_ONCE = 16;

/** Refuses an `out` that `publish` could not fill, or whose dataset is one of the run's `sources`. */
export async function checkOutFolder(out: string, sources: readonly { path: string }[] = []): Promise<void> {
  const owned = await checkFree(out, "run", [...Object.values(FILES), parquetName(0, 1), tarName(0, 1)]);
  if (owned.size === 0) return;
  const folder = isS3(out) ? out.replace(/\/+$/, "") : locate(out, ".");
  const replaced = new Set([folder, ...["data", ...owned].map((file) => locate(out, file))]);
  const input = sources.find(({ path }) => replaced.has(path))?.path;
  if (input) throw new UsageError(`${input} is a source of this run, which would overwrite it. Choose another --out.`);
}

/** Copies a finished export from its working `folder` to the user's `out`, in place of an earlier one. */
export async function publish(folder: string, out: string, onProgress?: (text: string) => void): Promise<Report> {
  const { report, files, sources, photos } = await readJson<Manifest>(locate(folder, MANIFEST));
  if (report.format > DATASET_FORMAT) throw new CrosscotError(`${folder} is from a newer crosscot. Upgrade crosscot.`);
  if (report.images.embedded > 0) {
    for await (const name of blobs.list(locate(folder, EMBEDDED_FOLDER))) {
      files[`${EMBEDDED_FOLDER}/${name}`] = [{ path: `${EMBEDDED_FOLDER}/${name}` }];
    }
  }
  // Only here are the sources' own folders at hand: the export may have run in the cloud.
  const licenses = await pMap(sources, statedLicenses);
  report.method.sources = report.method.sources.map((source, at) => ({ ...source, license: licenses[at] ?? null }));
  const names = Object.keys(files);
  const target = openOutFolder(out, "run", FILES.report);
  await target.claim([...names, FILES.card]);
  // Until the new card is there, the old one would let `datasets` load a mix of two exports.
  await saveEditedCard(out);
  await blobs.remove(locate(out, FILES.card));

  let done = 0;
  const copy = async (name: string): Promise<void> => {
    onProgress?.(`Writing ${out}: ${done} of ${count(names.length, "file")}`);
    await blobs.write(locate(out, name), joined(folder, files[name] ?? []));
    done++;
  };
  await pMap(names, copy, { concurrency: COPIES_AT_ONCE });
  await target.removeStale();
  await blobs.write(locate(out, FILES.card), renderCard(report));
  // A pull may happen on a machine that lacks the sources, and must still deliver the dataset.
  const roots = await pMap(sources, async (source) => [
    source.name,
    await imageRootsOf(source).catch(() => source.images),
  ]);
  await target.finish(`${JSON.stringify(report, null, 2)}\n`, { roots: Object.fromEntries(roots), photos });
  return report;
}
