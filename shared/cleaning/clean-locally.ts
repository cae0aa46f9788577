import type { CleanOptions } from "./clean-job.ts";
import type { CleanReport } from "./clean-report.ts";
import { cleanStep } from "./clean-step.ts";
import { planClean } from "./plan-clean.ts";
import { publishCleaned } from "./publish-cleaned.ts";

/** The LLaVA-CoT recipe. After an interruption it goes on from the last whole Parquet file. */
export async function cleanLocally(options: CleanOptions): Promise<CleanReport> {
  const job = await planClean(options);
  await cleanStep(job, Number.POSITIVE_INFINITY, options.onProgress);
  return publishCleaned(job, options.out);
}
