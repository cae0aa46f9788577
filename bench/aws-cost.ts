// What 1,000 samples cost on AWS, from counted requests and timed handlers: npx node bench/aws-cost.ts [latency in s]
// The real handlers run as processes on this machine, against npm fakes of AWS and a scripted model.

import { table } from "../cli/table.ts";
import { readOptions } from "../infra/options.ts";
import { randomFrom } from "../shared/seeded.ts";
import { sum } from "../shared/sum.ts";
import { writeFiles } from "../tests/helpers/archives.ts";
import { startRecorder } from "../tests/helpers/aws-recorder.ts";
import { startFakeAws } from "../tests/helpers/fake-aws.ts";
import { fakeResources, fakeStack } from "../tests/helpers/fake-stack.ts";
import { startModelServer } from "../tests/helpers/model-server.ts";
import { question, writeProject } from "../tests/helpers/project.ts";
import { scenes } from "../tests/helpers/puzzles.ts";
import { usualReply } from "../tests/helpers/scripted-model.ts";
import { benchFolder } from "./measure.ts";

const SAMPLES = 1000;
const LATENCY_S = Number(process.argv[2] ?? 10);
/** A function that makes one call at a time could do with less memory than a worker. */
const SMALL_GB = 0.5;
/** List prices in US East, before free tiers. */
const USD = {
  gbSecond: 0.0000133334,
  invocation: 0.2e-6,
  writeUnit: 0.625e-6,
  readUnit: 0.125e-6,
  s3Write: 0.005e-3,
  s3Read: 0.0004e-3,
  sqsRequest: 0.4e-6,
  transition: 0.025e-3,
  egressGb: 0.09,
};

/** A trace of a real one's length, about 1.5 KB, that compresses no better. */
function longTrace(request) {
  const random = randomFrom(request.id);
  const words = Array.from({ length: 200 }, () => random().toString(26).slice(2, 7));
  return usualReply(request).replace("Conclude:", `Conclude: ${words.join(" ")}.`);
}

async function writeInputs(folder, url) {
  const drawn = Object.values(await scenes(40));
  const rows = Array.from({ length: SAMPLES }, (_, id) => question(id, { images: [`${id}a.jpg`, `${id}b.jpg`] }));
  const pictures = rows.flatMap(({ images }) => images).map((path, index) => [path, drawn[index % 20]]);
  const benchmark = drawn.slice(20).map((bytes, index) => [`benchmark/${index}.jpg`, bytes]);
  writeFiles(folder, Object.fromEntries([...pictures, ...benchmark]));
  return writeProject(folder, url, rows, { decontaminate: { against: "benchmark" } });
}

const aws = await startFakeAws();
const calls = [];
const recorder = await startRecorder("any", calls, aws.endpointOf);
process.env.AWS_ENDPOINT_URL = `http://127.0.0.1:${recorder.port}`;
delete process.env.AWS_ENDPOINT_URL_DYNAMODB;

let sentBytes = 0;
function script(request) {
  sentBytes += JSON.stringify(request.body).length;
  return longTrace(request);
}
const server = await startModelServer({ latencyMs: LATENCY_S * 1000, script, keepBodies: false });
const options = readOptions({});
const workers = { prepare: options.prepareWorkers, teach: options.teachWorkers, audit: options.auditWorkers };
const stack = fakeStack(await fakeResources(aws, workers));
const report = await writeInputs(benchFolder(), server.url)
  .then(stack.build)
  .finally(() => Promise.all([stack.close(), server.close(), recorder.close(), aws.stop()]));

const made = (...actions) => calls.filter(({ action }) => actions.includes(action));
const gbOf = (name) => options[`${name}MemoryMb`] / 1024;
const invoked = (name) => stack.invocations.filter((invocation) => invocation.name === name);
const gbSeconds = (name) => sum(invoked(name).map(({ ms }) => (ms / 1000) * gbOf(name)));
const itemKb = ({ input: { Item } }) => Math.ceil((Buffer.byteLength(Item.json.B, "base64") + 128) / 1024);
const functions = ["controller", "prepare", "teach", "audit"];
const lines = [
  ...functions.map((name) => [`Lambda GB-seconds, ${name}`, gbSeconds(name), USD.gbSecond]),
  ["Lambda invocations", stack.invocations.length, USD.invocation],
  ["DynamoDB write units", sum(made("dynamodb:PutItem").map(itemKb)), USD.writeUnit],
  [
    "DynamoDB read units",
    sum(made("dynamodb:BatchGetItem").map(({ input }) => input.RequestItems[aws.table].Keys.length)),
    USD.readUnit,
  ],
  ["S3 writes and listings", made("s3:PutObject", "s3:ListBucket").length, USD.s3Write],
  ["S3 reads", made("s3:GetObject").length, USD.s3Read],
  ["SQS requests (send, receive, delete)", made("sqs:SendMessage").length * 3, USD.sqsRequest],
  ["Step Functions transitions (3 a tick)", invoked("controller").length * 3, USD.transition],
  ["GB sent to the models", sentBytes / 1e9, USD.egressGb],
];
const rows = lines.map(([item, amount, price]) => [
  item,
  amount.toFixed(amount < 10 ? 2 : 0),
  (amount * price).toFixed(4),
]);
const total = sum(lines.map(([, amount, price]) => amount * price));
console.log(`${report.ingested} samples, ${report.kept} kept, ${server.requests.length} calls of ${LATENCY_S} s\n`);
console.log(table([["item", "amount", "USD"], ...rows, ["total", "", total.toFixed(4)]], 1));

const ours = sum(functions.map(gbSeconds));
const waiting = (gb) => sum(server.requests.map(({ role }) => LATENCY_S * gb(role === "teacher" ? "teach" : "audit")));
const designs = [
  ["crosscot, all four functions", ours],
  ["one call an invocation, same memory, its waiting alone", waiting(gbOf)],
  [`the same at ${SMALL_GB} GB`, waiting(() => SMALL_GB)],
].map(([design, amount]) => [design, amount.toFixed(0), (amount / ours).toFixed(1)]);
console.log(`\n${table([["design", "GB-seconds", "times ours"], ...designs], 1)}`);
