import pMap from "p-map";
import { blobs } from "../backends/blobs.ts";
import { localBackend } from "../backends/local/local-backend.ts";
import type { Config } from "../config/schema.ts";
import { dollars } from "../figures.ts";
import { readSpend } from "../models/ledger.ts";
import { isPaid, resolveModels } from "../models/resolve-models.ts";
import { callLoader } from "../run/calls.ts";
import { checkUnchanged, readDataset } from "../run/dataset.ts";
import { ingest, newIngestCursor } from "../run/ingest.ts";
import { type Listeners, noticesOn, planRun } from "../run/plan-run.ts";
import { prepareShard } from "../run/prepare.ts";
import { screen } from "../run/screen.ts";
import { fileOf, newSession, type Session } from "../run/session.ts";
import { readBlock, samplesFile } from "../run/shard-files.ts";
import { type Drop, type DropReason, isRejection } from "../sample/drop.ts";
import type { Sample } from "../sample/sample.ts";
import { type Estimate, estimate } from "./estimate.ts";
import { newSurvey, surveySample } from "./survey.ts";

/** The estimate is of what is still to do: recorded replies cost nothing more. */
export type Plan = Estimate & {
  name: string;
  ingested: number;
  /** What the free checks drop. */
  dropped: Partial<Record<DropReason, number>>;
  /** Samples that pass them, and those of them that need no further call. */
  samples: number;
  finished: number;
  spent_usd: number;
  budget_usd: number | null;
  notices: string[];
};

type Options = Pick<Listeners, "onProgress"> & { limit?: number };

/** A run's free phases, one after the other in this process. Returns the number of blocks. */
async function checkInputs(session: Session, { onProgress }: Options): Promise<number> {
  const cursor = newIngestCursor();
  await ingest(session, cursor, async () => {
    onProgress?.(`Reading: ${cursor.items} rows`);
    return true;
  });
  const prepare = async (shard: number): Promise<void> => {
    onProgress?.(`Checking ${cursor.items} rows: ${Math.floor((shard / cursor.shards) * 100)}%`);
    await prepareShard(session, shard);
  };
  await pMap(Array(cursor.shards).keys(), prepare, { concurrency: 2 });
  return (await screen(session, cursor.shards, async () => true))?.blocks ?? 0;
}

function budgetNotice(config: Config, paid: boolean, neededUsd: number): string | false {
  const { budget_usd: budget } = config;
  if (budget === undefined) return paid && "There is no budget_usd, and `crosscot run` needs one for paid models.";
  return (
    neededUsd > budget &&
    `budget_usd is ${dollars(budget)}, and about ${dollars(neededUsd)} is needed in all, so the run would pause.`
  );
}

/** Checks a dataset's config and inputs as a run would, and estimates its calls, dollars and hours. It calls no model. */
export async function plan(config: Config, options: Options = {}): Promise<Plan> {
  const models = await resolveModels(config);
  const backend = localBackend(config);
  let session: Session | undefined;
  try {
    const { state } = backend;
    await checkUnchanged(state, config);
    const run = await planRun(config, models, backend.home, options);
    session = newSession(backend, run);
    const blocks = await checkInputs(session, options);
    const survey = newSurvey();
    const load = callLoader(state);
    const counts = { ingested: 0, samples: 0, dropped: {} as Plan["dropped"] };
    for (let block = 0; block < blocks; block++) {
      const entries = await readBlock<Sample | Drop>(session, samplesFile, block);
      const samples = entries.filter((entry): entry is Sample => !isRejection(entry));
      for (const { reason } of entries.filter(isRejection)) counts.dropped[reason] = (counts.dropped[reason] ?? 0) + 1;
      counts.ingested += entries.length;
      counts.samples += samples.length;
      await Promise.all(samples.map((sample) => surveySample(survey, run, sample, load)));
    }
    const estimated = estimate(run, survey);
    const spend = await readSpend(state);
    const { movedTo } = (await readDataset(state)) ?? {};
    const notices = [
      ...noticesOn(config, models),
      budgetNotice(
        config,
        Object.values(models).some(isPaid),
        spend.usd + spend.unconfirmedUsd + estimated.total.usd.configured,
      ),
      movedTo && `This dataset has moved to the stack ${movedTo}. What was asked there is not counted here.`,
    ];
    const money = { spent_usd: spend.usd, budget_usd: config.budget_usd ?? null };
    return {
      name: config.name,
      ...counts,
      finished: survey.finished,
      ...estimated,
      ...money,
      notices: notices.filter((notice) => typeof notice === "string"),
    };
  } finally {
    if (session) await blobs.remove(fileOf(session, ""));
    backend.state.close();
  }
}
