// The same teacher calls in crosscot and its peers: `npx node bench/calls.ts [calls] [tool...]`.
import { strictEqual } from "node:assert";
import { once } from "node:events";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import sharp from "sharp";
import { stringify } from "yaml";
import { randomFrom } from "../shared/seeded.ts";
import { question } from "../tests/helpers/project.ts";
import { pythonWith } from "../tests/helpers/python.ts";
import { traceFor } from "../tests/helpers/scripted-model.ts";
import { writeDistinct } from "./inputs.ts";
import { benchFolder, crosscot, measure, medianOf, megabytesIn, printTable } from "./measure.ts";

const [CALLS = "2000", ...ONLY] = process.argv.slice(2);
const calls = Number(CALLS);
const ROUNDS = 3;
const IN_FLIGHT = 256;
const LATENCY_MS = 200;
const folder = benchFolder();
const work = join(folder, "work");

/** 64 noisy pictures of about 100 KB, in distinct copies. */
async function writeInputs() {
  const random = randomFrom("calls");
  const raw = { width: 320, height: 240, channels: 3 };
  const noise = () => Buffer.from(Uint8Array.from({ length: 320 * 240 * 3 }, () => random() * 256));
  const photos = await Promise.all(
    Array.from({ length: 64 }, () => sharp(noise(), { raw }).resize(640).jpeg({ quality: 53 }).toBuffer()),
  );
  const rows = Array.from({ length: calls }, (_, id) => {
    const images = [0, 1, 2].map((view) => `images/${id}-${view}.jpg`);
    for (const [view, path] of images.entries()) writeDistinct(folder, path, photos[(id * 3 + view) % 64]);
    return `${JSON.stringify(question(id, { images }))}\n`;
  });
  writeFileSync(join(folder, "questions.jsonl"), rows.join(""));
  writeFileSync(join(folder, "one.jsonl"), rows[0]);
  return photos[0].length;
}

/** Counts requests that hold three pictures, without parsing them: it shares two cores with what it measures. */
async function startServer(pictureBytes) {
  const message = { role: "assistant", content: traceFor({ id: 0, urls: [1, 2, 3] }, "an apple") };
  const usage = { prompt_tokens: 1300, completion_tokens: 120, total_tokens: 1420 };
  const choices = [{ index: 0, finish_reason: "stop", message }];
  const reply = JSON.stringify({ id: "1", object: "chat.completion", created: 1, model: "gpt-5.4", choices, usage });
  const headers = {
    "content-type": "application/json",
    "x-ratelimit-limit-requests": 1e7,
    "x-ratelimit-limit-tokens": 1e12,
  };
  const seen = { calls: 0, first: 0, last: 0 };
  const http = createServer((request, response) => {
    request.resume().on("end", () => {
      const real = Number(request.headers["content-length"]) > pictureBytes * 3;
      if (real && seen.calls++ === 0) seen.first = performance.now();
      setTimeout(() => {
        if (real) seen.last = performance.now();
        response.writeHead(200, headers).end(reply);
      }, LATENCY_MS);
    });
  });
  http.keepAliveTimeout = 600_000;
  await once(http.listen({ port: 0, host: "127.0.0.1", backlog: 2048 }).unref(), "listening");
  return { seen, url: `http://127.0.0.1:${http.address().port}/v1` };
}

const pictureBytes = await writeInputs();
const { seen, url } = await startServer(pictureBytes);

/** Each peer's script prints how many replies it got back. */
function peer(name, packages, envFor = () => ({})) {
  return (rows) => {
    const python = pythonWith(name, packages);
    const script = join(import.meta.dirname, "calls", `with_${name.replace("-", "_")}.py`);
    const command = [python, script, rows, url, work, String(IN_FLIGHT)];
    return {
      command,
      env: envFor(python),
      state: work,
      replies: (output) => Number(/^replies (\d+)/m.exec(output)[1]),
    };
  };
}

const TOOLS = {
  crosscot(rows) {
    const models = { teacher: { model: "gpt-5.4", base_url: url, concurrency: IN_FLIGHT } };
    const config = {
      name: "bench",
      sources: [rows],
      models,
      teachers: ["teacher"],
      auditors: "none",
      decontaminate: "none",
      budget_usd: 1e4,
    };
    writeFileSync(join(work, "crosscot.yaml"), stringify(config));
    const command = crosscot("run", join(work, "crosscot.yaml"), "--out", join(work, "out"));
    return {
      command,
      state: join(work, ".crosscot"),
      replies: () => JSON.parse(readFileSync(join(work, "out/report.json"))).kept,
    };
  },
  curator: peer("curator", ["bespokelabs-curator==0.1.27"], (python) => ({
    TELEMETRY_ENABLED: "false",
    CURATOR_VIEWER: "0",
    CURATOR_DISABLE_RICH_DISPLAY: "1",
    LITELLM_LOCAL_MODEL_COST_MAP: "True",
    TIKTOKEN_CACHE_DIR: join(dirname(python), "../lib/python3.11/site-packages/litellm/litellm_core_utils/tokenizers"),
  })),
  distilabel: peer("distilabel", ["distilabel[openai,vision]==1.5.3", "requests", "beautifulsoup4"]),
  "data-designer": peer("data-designer", ["data-designer==0.9.7"], () => ({
    NEMO_TELEMETRY_ENABLED: "false",
    DATA_DESIGNER_HOME: join(work, "home"),
  })),
};

async function run(tool, file, expected) {
  rmSync(work, { recursive: true, force: true });
  mkdirSync(work);
  const { command, env, state, replies } = TOOLS[tool](join(folder, file));
  seen.calls = 0;
  const result = await measure(command, { cwd: folder, env: { DO_NOT_TRACK: "1", ...env } });
  strictEqual(replies(result.output), expected);
  strictEqual(seen.calls, expected);
  return { ...result, stateMb: megabytesIn(state), callsPerS: (expected * 1000) / (seen.last - seen.first) };
}

/** The tools take turns, so that a machine whose speed drifts favours none. */
const tools = (ONLY.length > 0 ? ONLY : Object.keys(TOOLS)).map((tool) => ({ tool, starts: [], runs: [] }));
for (let round = 0; round < ROUNDS; round++) {
  for (const { tool, starts, runs } of tools) {
    starts.push(await run(tool, "one.jsonl", 1));
    runs.push(await run(tool, "questions.jsonl", calls));
  }
}

const rows = [];
for (const { tool, starts, runs } of tools) {
  const startUp = medianOf(starts);
  const { cpuS, wallS, peakMb, stateMb, callsPerS } = medianOf(runs);
  const figures = [
    cpuS.toFixed(2),
    startUp.cpuS.toFixed(2),
    (((cpuS - startUp.cpuS) * 1000) / calls).toFixed(2),
    wallS.toFixed(1),
  ];
  rows.push([
    tool,
    ...figures,
    (calls / wallS).toFixed(0),
    callsPerS.toFixed(0),
    peakMb.toFixed(0),
    stateMb.toFixed(1),
  ]);
}
console.log(
  `${calls} calls of three ${Math.round(pictureBytes / 1000)} KB pictures, ${IN_FLIGHT} in flight, ${LATENCY_MS} ms a reply\n`,
);
printTable(
  [
    "Tool",
    "CPU s",
    "Start-up CPU s",
    "CPU ms a call",
    "Wall s",
    "Calls/s, whole run",
    "Calls/s, calling",
    "Peak MB",
    "State MB",
  ],
  rows,
);
