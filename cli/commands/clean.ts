import { Command } from "commander";
import type { CleanOptions } from "../../shared/cleaning/clean-job.ts";
import type { CleanReport } from "../../shared/cleaning/clean-report.ts";
import { count, figure } from "../../shared/figures.ts";
import { awsOption, placeOf, ruleOption } from "../options.ts";
import { notice, progress, result } from "../progress.ts";

type Flags = Omit<CleanOptions, "input" | "leakPhrases"> & { leakPhrases?: string[] | false; aws?: string | true };

const FOLDERS_SHOWN = 5;

export const command: Command = new Command("clean")
  .description("clean LLaVA-CoT: rename roles, strip summaries and tags, and remove records that leak the answer")
  .argument("<file>", "train.jsonl, or one JSON array of such records")
  .requiredOption("--out <dir>", "where train.parquet, dropped.jsonl and report.json go")
  .option("--images <path...>", "embed the pictures of a folder, zip, tar or image.zip.part-* (default: keep paths)")
  .option("--against <path...>", "also remove copies of benchmark pictures: files, folders or names such as blink")
  .addOption(ruleOption())
  .option("--leak-phrases <phrase...>", 'in place of "standard answer", "correct answer" and the other three')
  .option("--no-leak-phrases", "remove no record for its wording")
  .option("--file-mb <size>", "with --images, number the Parquet files past this size (default: 500)", Number)
  .addOption(awsOption())
  .action(async (input: string, { aws, leakPhrases, ...flags }: Flags) => {
    const options = { ...flags, input, leakPhrases: leakPhrases === false ? [] : leakPhrases, onProgress: progress };
    const { clean } = await import("../../shared/index.ts");
    const report = await clean({ ...options, ...placeOf(aws) });
    warn(report);
    result(summary(report, flags.out));
  });

function warn({ irregular_tags: irregular, missing_by_folder: missing }: CleanReport): void {
  for (const [folder, pictures] of Object.entries(missing).slice(0, FOLDERS_SHOWN)) {
    notice(`Missing from ${folder}/: ${count(pictures, "picture")}`);
  }
  if (irregular.records === 0) return;
  notice(
    `Missing, unclosed or misplaced tags in ${count(irregular.records, "record")}, first at row ${irregular.rows[0]}. ` +
      "Their text is kept; report.json lists the rows.",
  );
}

function summary(report: CleanReport, out: string): string {
  const { files, kept, ingested } = report;
  const lines = [
    `Kept ${figure(kept)} of ${count(ingested, "record")} in ${out} (${files.length > 1 ? count(files.length, "Parquet file") : files[0]})`,
  ];
  for (const [reason, records] of Object.entries(report.dropped)) {
    lines.push(`  ${reason}: ${figure(records)}`);
    if (reason !== "leak_phrase") continue;
    for (const [phrase, held] of Object.entries(report.removed_by_phrase)) lines.push(`    ${phrase}: ${figure(held)}`);
  }
  return lines.join("\n");
}
