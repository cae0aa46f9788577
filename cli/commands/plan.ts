import { Command } from "commander";
import { dollars } from "../../shared/figures.ts";
import type { Amounts } from "../../shared/planning/estimate.ts";
import type { Plan } from "../../shared/planning/plan.ts";
import { configArgument, positiveInteger } from "../options.ts";
import { progress, result } from "../progress.ts";
import { table } from "../table.ts";

const HEADER = ["stage", "model", "calls", "tokens in", "tokens out", "standard", "flex", "batch", "hours"];

function figures({ calls, input_tokens, output_tokens, usd, hours }: Amounts): (string | number)[] {
  return [
    calls,
    input_tokens,
    output_tokens,
    dollars(usd.standard),
    dollars(usd.flex),
    dollars(usd.batch),
    hours.toFixed(2),
  ];
}

function describe(plan: Plan): string {
  const drops = Object.entries(plan.dropped).map(([reason, count]) => `${count} ${reason}`);
  const rows = plan.stages.map((stage) => [stage.stage, stage.model, ...figures(stage)]);
  const budget = plan.budget_usd === null ? "" : ` The budget is ${dollars(plan.budget_usd)}.`;
  const guessed = plan.assumptions.some((assumption) => assumption.includes("reasoning (assumed)"));
  const paragraphs = [
    `${plan.name}: ${plan.ingested} rows, of which ${plan.samples} pass the free checks and ${plan.finished} are finished.` +
      (drops.length > 0 ? `\nDropped for free: ${drops.join(", ")}.` : ""),
    rows.length > 0 && table([HEADER, ...rows, ["total", "", ...figures(plan.total)]], 2),
    `Still to spend, at the configured tiers: ${dollars(plan.total.usd.configured)}. Spent so far: ${dollars(plan.spent_usd)}.${budget}`,
    plan.assumptions.length > 0 &&
      `Assumptions:\n${plan.assumptions.map((assumption) => `- ${assumption}`).join("\n")}`,
    guessed && "After `crosscot run --limit 100 --out DIR`, the plan uses measured yields and lengths.",
    plan.notices.map((notice) => `Note: ${notice}`).join("\n"),
  ];
  return paragraphs.filter(Boolean).join("\n\n");
}

export const command = new Command("plan")
  .description("check the inputs and estimate calls, dollars and hours, with no paid call")
  .addArgument(configArgument())
  .option("--json", "print it as JSON")
  .option("--limit <n>", "plan only the preview of n questions", positiveInteger)
  .action(async (path: string, flags: { json?: boolean; limit?: number }) => {
    const { loadConfig, plan } = await import("../../shared/index.ts");
    const planned = await plan(await loadConfig(path), { limit: flags.limit, onProgress: progress });
    result(flags.json ? JSON.stringify(planned, null, 2) : describe(planned));
  });
