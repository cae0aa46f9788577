import { Command } from "commander";
import { dollars } from "../../shared/figures.ts";
import type { Status } from "../../shared/run/status.ts";
import { awsOption, configArgument, placeOf } from "../options.ts";
import { result } from "../progress.ts";
import { describeProgress } from "../run-display.ts";
import { table } from "../table.ts";

function describe(name: string, status: Status): string {
  const { lines, unconfirmedUsd, reservedUsd } = status.spend;
  const rows = lines.map((line) => [
    line.role,
    line.model,
    line.calls,
    line.inputTokens,
    line.outputTokens,
    dollars(line.usd),
  ]);
  const parts = [
    `${name}: ${status.state}`,
    status.reason,
    status.movedTo && `It has moved to the stack ${status.movedTo}. Add --aws to see it there.`,
    describeProgress(status.state === "finished" ? { ...status, phase: "ask" } : status),
    rows.length > 0 && `\n${table([["stage", "model", "calls", "tokens in", "tokens out", "spent"], ...rows], 2)}`,
    reservedUsd > 0 && `${dollars(reservedUsd)} is set aside for calls and batches under way.`,
    unconfirmedUsd > 0 && `Calls whose cost nobody saw may have added up to ${dollars(unconfirmedUsd)}.`,
  ];
  return parts.filter(Boolean).join("\n");
}

export const command = new Command("status")
  .description("show a dataset's progress and spend")
  .addArgument(configArgument())
  .option("--json", "print it as JSON")
  .addOption(awsOption())
  .action(async (path: string, flags: { json?: boolean; aws?: string | true }) => {
    const { loadConfig, status } = await import("../../shared/index.ts");
    const config = await loadConfig(path);
    const found = await status(config, placeOf(flags.aws));
    if (flags.json) result(JSON.stringify(found ?? null, null, 2));
    else result(found ? describe(config.name, found) : `${config.name}: not started. Spent $0.00.`);
  });
