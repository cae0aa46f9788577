import { setFlagsFromString } from "node:v8";
import { Command } from "commander";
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
    // With pictures streaming through, V8 would let garbage take some 200 MB more, to save up to a quarter of the CPU.
    setFlagsFromString("--semi-space-growth-factor=1 --heap-growing-percent=70");
    const place = placeOf(aws);
    const report = await build(await loadConfig(path), { ...flags, ...runDisplay(place), ...place });
    result(describeReport(report, flags.out));
  });
