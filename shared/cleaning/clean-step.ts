import { blobs, locate } from "../backends/blobs.ts";
import { count } from "../figures.ts";
import { type JsonCursor, readJsonFrom } from "../files/json-records.ts";
import { weightOf, writeParquet } from "../files/parquet-write.ts";
import { digest } from "../seeded.ts";
import { type Checkpoint, readCheckpoint, writeCheckpoint } from "./checkpoint.ts";
import type { CleanJob } from "./clean-job.ts";
import { type CleanedRow, cleanedColumns, cleanRecord, type Kept, type Removed } from "./clean-record.ts";
import { countOutcome, newTally } from "./tally.ts";

const PICTURES_AT_ONCE = 32;
const DROPS_IN_MEMORY = 20_000;

type Placed = { outcome: Kept | Removed; offset: number };

/**
 * Cleans from the checkpoint on, and gives true once the whole input is done. Safe to repeat after a crash.
 * At `deadline` (epoch ms, or Infinity) it ends the Parquet file under way. Each call does at least one record.
 */
export async function cleanStep(
  job: CleanJob,
  deadline: number,
  onProgress?: (text: string) => void,
): Promise<boolean> {
  const state = await resume(job);
  if (state.done) return true;
  const { tally } = state;
  const embeds = job.images.length > 0;
  const columns = cleanedColumns(embeds ? "image" : "string");
  const outcomes = (await outcomesFrom(job, state.cursor))[Symbol.asyncIterator]();
  let next = await outcomes.next();
  let drops: string[] = [];

  async function saveDrops(): Promise<void> {
    if (drops.length === 0) return;
    const name = `dropped-${state.drops.length}.jsonl`;
    await blobs.write(locate(job.folder, name), drops.join(""));
    state.drops.push(name);
    drops = [];
  }

  async function* rowsOfOneFile(): AsyncGenerator<CleanedRow> {
    let bytes = 0;
    while (!next.done) {
      const { outcome, offset } = next.value;
      if ("cleaned" in outcome) {
        if (bytes >= job.fileBytes) return;
        if (embeds) bytes += weightOf(outcome.cleaned);
        yield outcome.cleaned;
      } else {
        const { uid, reason, detail, row } = outcome;
        if (drops.push(`${JSON.stringify({ uid, reason, detail, row })}\n`) >= DROPS_IN_MEMORY) await saveDrops();
      }
      countOutcome(tally, outcome, job.leakPhrases);
      state.cursor = { row: outcome.row, offset };
      if (tally.ingested % 100 === 0) onProgress?.(`Cleaned ${count(tally.ingested, "record")}`);
      next = await outcomes.next();
      if (Date.now() >= deadline) return;
    }
  }

  try {
    do {
      const name = `part-${state.parts.length}.parquet`;
      // `datasets` leaves such nested text uncompressed too, and Snappy in JavaScript would double the time.
      const { rows } = await writeParquet(locate(job.folder, name), columns, rowsOfOneFile(), { compress: false });
      state.done = next.done === true;
      if (rows > 0 || (state.done && state.parts.length === 0)) state.parts.push(name);
      await saveDrops();
      await writeCheckpoint(job.folder, state);
    } while (!state.done && Date.now() < deadline);
  } finally {
    await outcomes.return?.();
  }
  return state.done;
}

async function resume(job: CleanJob): Promise<Checkpoint> {
  const key = digest(job, (await blobs.stat(job.input))?.stamp);
  const saved = await readCheckpoint(job.folder);
  return saved?.key === key ? saved : { key, parts: [], drops: [], tally: newTally(job.leakPhrases), done: false };
}

async function outcomesFrom(job: CleanJob, cursor?: JsonCursor): Promise<AsyncIterable<Placed>> {
  async function* texts(): AsyncGenerator<Placed> {
    for await (const { record, offset } of readJsonFrom(job.input, cursor)) {
      yield { outcome: cleanRecord(record, job), offset };
    }
  }
  if (job.images.length === 0) return texts();
  const [{ pMapIterable }, { embedPicture }] = await Promise.all([import("p-map"), import("./embed-picture.ts")]);
  const embed = async ({ outcome, offset }: Placed): Promise<Placed> => ({
    outcome: await embedPicture(outcome, job),
    offset,
  });
  return pMapIterable(texts(), embed, { concurrency: PICTURES_AT_ONCE });
}
