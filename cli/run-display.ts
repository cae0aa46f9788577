import { dollars } from "../shared/figures.ts";
import type { Place } from "../shared/index.ts";
import type { Report } from "../shared/report/report.ts";
import type { BuildOptions } from "../shared/run/plan-run.ts";
import type { Status } from "../shared/run/status.ts";
import { notice, progress } from "./progress.ts";

const RATE_WINDOW_MS = 120_000;

function duration(seconds: number): string {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export function describeProgress(status: Status): string {
  const { phase, ingested, samples, taught, right, finished, spend, budgetUsd, shardsAwaitingBatch } = status;
  if (phase === "ingest") return `Reading: ${ingested} rows`;
  if (phase !== "ask" && phase !== "export")
    return `Checking ${ingested} rows: ${Math.floor(status.preparedShare * 100)}%`;
  const parts = [
    `${phase === "export" ? "Exporting: " : ""}${taught}/${samples} taught`,
    `${finished} finished`,
    taught > 0 && `yield ${Math.round((right / taught) * 100)}%`,
    `${dollars(spend.usd)}${budgetUsd === undefined ? "" : ` of ${dollars(budgetUsd)}`}`,
    shardsAwaitingBatch > 0 && `${shardsAwaitingBatch} shards wait for batches`,
    status.throttled && "a server says to wait",
  ];
  return parts.filter(Boolean).join(", ");
}

/** Time left goes by the recent rate, since a resumed run passes its recorded replies in no time. */
function showStatus(): (status: Status) => void {
  const history: { at: number; steps: number }[] = [];
  return (status) => {
    const now = { at: Date.now(), steps: status.taught + status.finished };
    if (status.phase === "ask" && now.steps > 0) history.push(now);
    while (history[0] && history[0].at < now.at - RATE_WINDOW_MS) history.shift();
    const then = history[Math.floor(history.length / 4)] ?? now;
    const perSecond = ((now.steps - then.steps) / (now.at - then.at)) * 1000;
    const known = status.phase === "ask" && perSecond > 0 && status.shardsAwaitingBatch === 0;
    const left = known ? `, ${duration((status.samples * 2 - now.steps) / perSecond)} left` : "";
    progress(describeProgress(status) + left);
  };
}

/** Progress on stderr, and a Ctrl-C that lets the calls in flight finish. A second one quits at once. */
export function runDisplay({ aws }: Place = {}): Omit<BuildOptions, "out"> {
  const interrupt = new AbortController();
  let interruptedAt = 0;
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(signal, () => {
      // `npm run` and `npx` pass on the Ctrl-C that the terminal has already delivered.
      if (interrupt.signal.aborted && Date.now() - interruptedAt > 500) process.exit(130);
      if (interrupt.signal.aborted) return;
      interruptedAt = Date.now();
      if (!aws) notice("Finishing the calls in flight. Press Ctrl-C again to quit at once.");
      interrupt.abort();
    });
  }
  return { signal: interrupt.signal, onStatus: showStatus(), onProgress: progress, onNotice: notice };
}

export function describeReport(report: Report, out: string): string {
  const drops = Object.entries(report.dropped).map(([reason, count]) => `${count} ${reason}`);
  const { per_kept_row_usd: perRow, unconfirmed_usd: unconfirmed } = report.spend;
  const lines = [
    `Kept ${report.kept} of ${report.ingested} samples in ${out} (see report.html there).`,
    drops.length > 0 && `Dropped: ${drops.join(", ")}.`,
    report.spend_usd > 0 && `Spent ${dollars(report.spend_usd)}${perRow ? `, ${dollars(perRow)} a kept row` : ""}.`,
    unconfirmed > 0 && `Calls whose cost nobody saw may have added up to ${dollars(unconfirmed)}.`,
  ];
  return lines.filter(Boolean).join("\n");
}
