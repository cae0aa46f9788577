// The whole pipeline at the recipe's size and at ten times that: `npx node bench/scale.ts [questions...]`.
import { strictEqual } from "node:assert";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { sum } from "../shared/sum.ts";
import { startModelServer } from "../tests/helpers/model-server.ts";
import { fallibleModels, writeWholeProject } from "./inputs.ts";
import { benchFolder, crosscot, measure, megabytesIn, printTable } from "./measure.ts";

/** A shared machine's speed drifts over half an hour, so the small run comes both before and after the large one. */
const SIZES = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [60_000, 600_000, 60_000];
const rows = [];
for (const size of SIZES) {
  let calls = 0;
  function script(request) {
    // A log of a million requests would slow the server, which shares the cores with what is measured.
    calls += server.requests.splice(0).length;
    return fallibleModels(request);
  }
  const server = await startModelServer({ script, keepBodies: false });
  const { folder, config, out, report } = await writeWholeProject(benchFolder(), server.url, size);
  const before = process.cpuUsage();
  const { wallS, cpuS, peakMb } = await measure(crosscot("run", config, "--out", out));
  const serverS = sum(Object.values(process.cpuUsage(before))) / 1e6;
  await server.close();
  const { ingested, kept, dropped } = report();
  strictEqual(ingested, size);
  strictEqual(kept + sum(Object.values(dropped)), size);
  const figures = [wallS, cpuS, peakMb, megabytesIn(join(folder, ".crosscot")), serverS];
  rows.push([size, kept, calls, ...figures.map(Math.round)]);
  console.error(rows.at(-1).join(" "));
  rmSync(folder, { recursive: true });
}
printTable(["Questions", "Kept", "Calls", "Wall s", "CPU s", "Peak MB", "State MB", "Server's CPU s"], rows);
