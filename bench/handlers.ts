// Each command that has --aws, through the handlers as `cdk deploy` leaves them in an emulator, on a small and a large
// input: `npx node bench/handlers.ts [rows...]`. The emulator shares this machine's cores with all the functions.
import { strictEqual } from "node:assert";
import { join } from "node:path";
import { blobs } from "../shared/backends/blobs.ts";
import { DUMMY_ENV } from "../tests/helpers/dummy-env.ts";
import { startModelServer } from "../tests/helpers/model-server.ts";
import { deploy } from "../tests/stack/deploy.ts";
import { generateRecords } from "./clean/records.ts";
import { fallibleModels, writeWholeProject } from "./inputs.ts";
import { benchFolder, crosscot, measure, printTable } from "./measure.ts";

const SIZES = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [120, 12_000];
const COMMANDS = {
  run: ["run", "--out", "out"],
  "run, finished": ["run", "--out", "out"],
  status: ["status"],
  pull: ["pull", "--out", "pulled"],
  clean: ["clean", "llava.jsonl", "--out", "out-clean"],
};

Object.assign(process.env, DUMMY_ENV);
const { stack, stop } = await deploy({ recorded: false });
const env = { AWS_ENDPOINT_URL: process.env.AWS_ENDPOINT_URL };
const rows = Object.keys(COMMANDS).map((name) => [name]);
try {
  for (const size of SIZES) {
    const server = await startModelServer({ script: fallibleModels, keepBodies: false });
    const project = await writeWholeProject(benchFolder(), server.url, size);
    project.configure({ name: `rows-${size}` });
    await blobs.write(join(project.folder, "llava.jsonl"), generateRecords(size));
    for (const [index, args] of Object.values(COMMANDS).entries()) {
      const { wallS } = await measure(crosscot(...args, "--aws", stack.name), { cwd: project.folder, env });
      rows[index].push(wallS.toFixed(1));
    }
    await server.close();
    strictEqual(project.report().ingested, size);
  }
} finally {
  await stop();
}
printTable(["Wall s", ...SIZES.map((size) => `Handlers, ${size} rows`)], rows);
