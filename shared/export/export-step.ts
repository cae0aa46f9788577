import { deserialize, serialize } from "node:v8";
import { pMapIterable } from "p-map";
import { blobs, locate, writeJson } from "../backends/blobs.ts";
import { balanceRow, countRow, newCensus, startBalancing } from "../balance/rebalance.ts";
import { DigestMap } from "../digest-map.ts";
import { CrosscotError } from "../errors.ts";
import { DATASET_FORMAT, FILES, SYNTHETIC_TAR } from "../layout/dataset-files.ts";
import type { Spend } from "../models/spend.ts";
import { renderPage } from "../report/page.ts";
import { buildReport } from "../report/report.ts";
import type { RunFacts } from "../report/run-facts.ts";
import { newPool, offer, type SamplePool } from "../report/sample-pool.ts";
import { countOutcome, newTally, type Tally } from "../report/tally.ts";
import { isRejection } from "../sample/drop.ts";
import type { Outcome } from "../sample/sample.ts";
import { notePath } from "./image-paths.ts";
import { MANIFEST, type Manifest, planFiles } from "./manifest.ts";
import { addToPart, isFull, newPart, type PartInfo, writePart } from "./part.ts";

/** A crash loses at most this much work. Saving after every part would write the map of paths too often. */
const SAVE_EVERY_MS = 30_000;
/** Blocks read at once, to hide S3's latency. */
const READ_AHEAD = 4;

export type ExportJob = {
  run: RunFacts;
  folder: string;
  blocks: number;
  /** A few hundred outcomes, in input order. */
  readBlock(index: number): Promise<Outcome[]>;
  spend: Spend;
};

/** Saved only between blocks of the census and between parts, which the rows alone decide. */
type Progress = {
  format: number;
  /** Blocks done, and samples seen, in the first pass. */
  counted: number;
  ingested: number;
  census: ReturnType<typeof newCensus>;
  /** Which picture each path names, and which generated or embedded pictures are written already. */
  paths: DigestMap;
  shipped: DigestMap;
  /** The second pass. */
  written: number;
  balancer?: ReturnType<typeof startBalancing>;
  pool?: SamplePool;
  tally: Tally;
  parts: PartInfo[];
};

async function loadProgress(location: string): Promise<Progress> {
  const bytes = await blobs.read(location);
  const saved = bytes && deserialize(bytes);
  if (saved && saved.format !== DATASET_FORMAT) {
    throw new CrosscotError(`${location} was written by another version of crosscot. Start the run again.`);
  }
  const start = { counted: 0, ingested: 0, census: newCensus(), written: 0, tally: newTally(), parts: [] };
  const maps = { paths: new DigestMap(saved?.paths), shipped: new DigestMap(saved?.shipped) };
  return { format: DATASET_FORMAT, ...start, ...saved, ...maps };
}

function saveProgress(location: string, progress: Progress): Promise<void> {
  const { paths, shipped } = progress;
  return blobs.write(location, serialize({ ...progress, paths: paths.toBytes(), shipped: shipped.toBytes() }));
}

function blocksFrom(job: ExportJob, first: number): AsyncIterable<Outcome[]> {
  const indexes = Array.from({ length: job.blocks - first }, (_, offset) => first + offset);
  return pMapIterable(indexes, (index) => job.readBlock(index), { concurrency: READ_AHEAD });
}

/** Both passes. It yields wherever `progress` is fit to save. */
async function* advance(job: ExportJob, progress: Progress): AsyncGenerator<void> {
  const { config } = job.run;
  const severalRoots = config.sources.length + (config.synthetic ? 1 : 0) > 1;
  for await (const block of blocksFrom(job, progress.counted)) {
    for (const outcome of block) {
      if (isRejection(outcome)) continue;
      countRow(progress.census, outcome);
      if (severalRoots) for (const image of outcome.images) notePath(progress.paths, image);
    }
    progress.ingested += block.length;
    progress.counted++;
    yield;
  }

  progress.balancer ??= startBalancing(progress.census, config.balance, config.seed);
  progress.pool ??= newPool(progress.ingested, config.seed);
  let part = newPart(progress.paths, progress.shipped);
  for await (const block of blocksFrom(job, progress.written)) {
    for (const before of block) {
      const after = isRejection(before) ? before : balanceRow(progress.balancer, before);
      countOutcome(progress.tally, before, after);
      offer(progress.pool, after);
      addToPart(part, after);
    }
    if (++progress.written < job.blocks && !isFull(part)) continue;
    progress.parts.push(await writePart(part, job.run.roots, job.folder, progress.parts.length));
    part = newPart(progress.paths, progress.shipped);
    yield;
  }
}

async function finish({ run, folder, spend }: ExportJob, progress: Progress): Promise<void> {
  const { parts, tally, ingested, pool = newPool(0, 0) } = progress;
  const total = (field: keyof PartInfo): number => parts.reduce((sum, part) => sum + part[field], 0);
  if (total("kept") + total("dropped") !== ingested) {
    throw new CrosscotError(
      `${ingested} samples were ingested, but ${total("kept")} were kept and ${total("dropped")} dropped. Nothing was published.`,
    );
  }
  const files = await planFiles(folder, parts);
  const report = buildReport(run, tally, spend, {
    synthetic: total("synthetic"),
    embedded: total("embedded"),
    renamed: total("renamed"),
    tars: Object.keys(files).filter((name) => SYNTHETIC_TAR.test(name)),
  });
  await blobs.write(locate(folder, FILES.page), renderPage(report, run, pool));
  const { sources, synthetic } = run.config;
  await writeJson(locate(folder, MANIFEST), { report, files, sources, photos: synthetic?.photos } satisfies Manifest);
}

/**
 * Rebalances a run's outcomes and writes them to `folder`, from where `publish` takes them. It stops once past
 * `deadline` (epoch ms), always having done some work, and returns whether it is finished. Safe to repeat.
 */
export async function exportStep(job: ExportJob, deadline: number): Promise<boolean> {
  if (await blobs.stat(locate(job.folder, MANIFEST))) return true;
  const checkpoint = locate(job.folder, "checkpoint.bin");
  const progress = await loadProgress(checkpoint);
  let saveAt = Math.min(deadline, Date.now() + SAVE_EVERY_MS);
  for await (const _ of advance(job, progress)) {
    if (Date.now() < saveAt) continue;
    await saveProgress(checkpoint, progress);
    if (Date.now() >= deadline) return false;
    saveAt = Math.min(deadline, Date.now() + SAVE_EVERY_MS);
  }
  await finish(job, progress);
  return true;
}
