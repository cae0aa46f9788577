import { readJson, writeJson } from "../backends/blobs.ts";
import { callsOf, readSpend } from "../models/ledger.ts";
import { Purse } from "../models/purse.ts";
import { type Drop, isRejection } from "../sample/drop.ts";
import type { Outcome, Sample, Verified } from "../sample/sample.ts";
import { allEnded } from "../wait.ts";
import type { Job } from "./job.ts";
import { withPlantedAudit } from "./planted-audit.ts";
import { followUpCost, stageOf } from "./roles.ts";
import { fileOf } from "./session.ts";
import { ShardAsker } from "./shard-asker.ts";
import { type Placed, resultFile, samplesFile } from "./shard-files.ts";
import { type Leftover, shardName, type Tally } from "./task.ts";
import { isWaiting, verifySample, type Waiting } from "./verify-sample.ts";

/** Counts a sample that has nothing left to ask. One that was `started` has been counted as right already. */
function countFinished(tally: Tally, outcome: Outcome, started: boolean): void {
  tally.finished++;
  tally.taught += Number(!started);
  tally.right += Number(!isRejection(outcome)) - Number(started);
}

function unfinished(sample: Sample, { waitingFor }: Waiting): Drop {
  const detail = `no reply from the ${waitingFor.replace("_", " ")} yet`;
  return { uid: sample.uid, source: sample.source, reason: "unfinished", detail, question: sample };
}

/** A sample is started once its teacher was right. From then until it is finished, its other calls are earmarked. */
async function advance(job: Job, purse: Purse, asker: ShardAsker, sample: Sample): Promise<Outcome | Waiting> {
  const { run, report } = job;
  const earmark = (): void => purse.earmark(sample.key, followUpCost(run, sample).followUpUsd);
  let started = false;
  const progress = await verifySample(run, sample, (ask) => {
    if (ask.role !== "teacher" && !started) {
      started = true;
      report.tally.taught++;
      report.tally.right++;
      // A teach worker also passes here for finished samples, whose earmarks would turn its own calls away.
      if (job.stage === "audit") earmark();
    }
    return asker.answer(ask);
  });
  if (isWaiting(progress) && started) earmark();
  else purse.earmark(sample.key, 0);
  if (isWaiting(progress)) return run.partial ? unfinished(sample, progress) : progress;
  countFinished(report.tally, progress, started);
  return progress;
}

async function refreshPacers({ deployments, report }: Job): Promise<void> {
  const pacers = [...deployments.values()].map(({ pacer }) => pacer);
  await allEnded(pacers.map((pacer) => pacer.refresh()));
  report.throttled = pacers.some((pacer) => pacer.isThrottled);
}

function isVerified(progress: Outcome | Waiting): progress is Verified {
  return "trace" in progress;
}

/**
 * Takes a shard's samples as far as this stage's calls go. Every outcome is worked out afresh from the stored
 * replies, so whichever worker finds nothing left to ask writes the result.
 */
export async function askShard(job: Job): Promise<Leftover> {
  const { run, backend, shard } = job;
  const entries = await readJson<Placed<Sample | Drop>[]>(fileOf(job, samplesFile(shard)));
  // Counted first, so that whatever ends during this turn, and may free money, earns the shard another.
  const calls = callsOf(await readSpend(backend.state));
  const purse = new Purse(backend, run.config.budget_usd, shard);
  const asker = new ShardAsker(job, purse);
  job.pulses.push(
    () => purse.pulse(),
    () => refreshPacers(job),
  );
  let progress: (Outcome | Waiting)[];
  try {
    progress = await allEnded(
      entries.map(async ({ entry }) => (isRejection(entry) ? entry : advance(job, purse, asker, entry))),
    );
    const rows = progress.filter(isVerified);
    progress = await allEnded(
      progress.map(async (row) => (isVerified(row) ? withPlantedAudit(run, row, rows, asker.answer) : row)),
    );
    await asker.submit();
    if (shard === shardName(0, 0) && !run.partial && !progress.some(isWaiting)) await asker.collectStrays();
  } finally {
    job.pulses.length = 0;
    await purse.close();
  }

  const left: Leftover["left"] = {};
  for (const { waitingFor } of progress.filter(isWaiting))
    left[stageOf(waitingFor)] = (left[stageOf(waitingFor)] ?? 0) + 1;
  if (Object.keys(left).length === 0) {
    const results = entries.map(({ place }, index) => ({ place, entry: progress[index] }));
    await writeJson(fileOf(job, resultFile(shard)), results);
  }
  const { obstacle, awaitsBatch, batchDelay } = asker;
  const blocked = obstacle?.by === "budget" ? { ...obstacle, calls } : obstacle;
  return { left, blocked, awaitsBatch, batchDelay };
}
