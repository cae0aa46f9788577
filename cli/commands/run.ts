import { Command } from "commander";
import { keepHeapSmall } from "../heap.ts";
import { awsOption, configArgument, placeOf, positiveInteger } from "../options.ts";
import { result } from "../progress.ts";
import { describeReport, runDisplay } from "../run-display.ts";

type Flags = { out: string; limit?: number; partial?: boolean; aws?: string | true };

export const command = new Command("run")
  .description("build a dataset, or resume it")
  .addArgument(configArgument())
  .requiredOption("--out <dir>", "where the dataset goes")
  .option("--limit <n>", "preview a seeded sample of n questions; the full run reuses its replies", positiveInteger)
  .option("--partial", "make no call, and export the samples that are finished")
  .addOption(awsOption())
  .action(async (path: string, { aws, ...flags }: Flags) => {
    const { build, loadConfig } = await import("../../shared/index.ts");
    keepHeapSmall();
    const place = placeOf(aws);
    const report = await build(await loadConfig(path), { ...flags, ...runDisplay(place), ...place });
    result(describeReport(report, flags.out));
  });
