import { Command } from "commander";
import { BENCHMARKS } from "../../shared/config/benchmarks.ts";
import { CrosscotError } from "../../shared/errors.ts";
import { count } from "../../shared/figures.ts";
import { ruleOption } from "../options.ts";
import { notice, progress, result } from "../progress.ts";

export const command = new Command("decontaminate")
  .description("list the images that are copies of a benchmark's")
  .argument("<path>", "an image, a folder, a zip or tar, or a JSON, JSONL, CSV, TSV or Parquet dataset")
  .requiredOption("--against <paths...>", `references of the same kinds, or ${Object.keys(BENCHMARKS).join(", ")}`)
  .addOption(ruleOption())
  .requiredOption("--out <file>", "gets one JSON line a match")
  .option("--images <paths...>", "folders or archives with the images that a dataset names (default: beside it)")
  .option("--cache <dir>", "where the index and downloads are kept (default: .crosscot/references)")
  .action(async (path, options) => {
    const { decontaminate } = await import("../../shared/index.ts");
    const { checked, matches, unreadable, benchmarks } = await decontaminate({
      ...options,
      path,
      onProgress: progress,
    });
    for (const { image, problem } of unreadable) notice(`${image}: ${problem}`);
    const references = benchmarks.map(({ name, images }) => `${name} (${count(images, "image")})`).join(", ");
    result(`${matches} of ${count(checked, "image")} matched ${references}. Wrote ${options.out}`);
    if (unreadable.length > 0) {
      throw new CrosscotError(`Not a clean result: ${count(unreadable.length, "item")} above could not be read.`);
    }
  });
