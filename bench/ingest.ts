// Reads an M4-shaped JSON array: `npx node bench/ingest.ts [records]`. The default is M4's size, about 1 GB.

import { statSync } from "node:fs";
import { join } from "node:path";
import { blobs } from "../shared/backends/blobs.ts";
import { randomFrom } from "../shared/seeded.ts";
import { readSource } from "../shared/sources/read-source.ts";
import { pythonWith } from "../tests/helpers/python.ts";
import { benchFolder, measure, printTable } from "./measure.ts";

const WORDS = "the a man red car left street holds near small window green table two is on with and".split(" ");
const random = randomFrom("ingest");
const words = (count) => Array.from({ length: count }, () => WORDS[Math.floor(random() * WORDS.length)]).join(" ");
const lines = (label, count, text) => [..."ABCDEFGHIJ"].slice(0, count).map((letter) => `${letter}${label} ${text()}`);

/** Sub-dataset, image count, and the texts of the turns. */
const SHAPES = [
  () => [
    "imagecode",
    10,
    [`Which image matches?\n${words(30)}\n${lines(".", 10, () => "<image>").join("\n")}`, "Answer: G"],
  ],
  () => ["nlvr2", 2, [`<image> <image> ${words(20)}. Is it true or false?\nOptions:\n(A) True\n(B) False`, "A"]],
  () => ["Spot-the-Diff", 2, ["<image><image>\nWhat is the difference between the images?", words(40)]],
  () => [
    "nuScenes",
    6,
    [`${"<image>".repeat(6)}Question: ${words(12)}? Choice List:['red', 'blue'] Your answer is:`, "red"],
  ],
  () => ["AESOP", 3, [`<image>Caption#1:${words(40)}.<image>Caption#2:${words(40)}.<image>Caption#3:`, words(30)]],
  () => [
    "nextqa",
    8,
    [0, 1, 2].flatMap(() => {
      const options = lines(":", 5, () => words(4));
      return [`Why did the ${words(8)}?\n${options.join("\n")}\n`, options[2]];
    }),
  ],
];

async function* m4Text(records) {
  let text = "[\n";
  for (let row = 0; row < records; row++) {
    const [dataset, imageCount, turns] = SHAPES[row % SHAPES.length]();
    const record = {
      sample_id: row,
      conversations: turns.map((value, index) => ({ from: index % 2 ? "gpt" : "human", value })),
      image: Array.from(
        { length: imageCount },
        (_, index) => `${dataset}/full/images/train_images/${row}_${index}.jpg`,
      ),
      choice_list: null,
      metadata: {
        dataset,
        split: "train",
        num_sample: 9906,
        task_instruction: words(100),
        question_type: "open-ended",
      },
    };
    text += JSON.stringify(record, null, 4) + (row < records - 1 ? ",\n" : "\n]");
    if (row % 1000 > 0 && row < records - 1) continue;
    yield text;
    text = "";
  }
}

async function ingest(path, settings) {
  const context = { location: path, seed: 1, categories: {}, keepImage: async () => {} };
  let count = 0;
  for await (const entry of readSource({ path, name: "m4", images: [], ...settings }, context)) if (entry.stem) count++;
  console.log(count);
}

async function compare(records) {
  const path = join(benchFolder(), "m4.json");
  await blobs.write(path, m4Text(records));
  const ours = (settings) => [process.execPath, import.meta.filename, "ingest", path, JSON.stringify(settings)];
  const python = pythonWith("ijson", ["ijson"]);
  const peer = (count) => [
    python,
    "-c",
    `import ijson, json, sys; file = open(sys.argv[1], "rb"); print(${count})`,
    path,
  ];
  const readers = {
    "crosscot, to questions": ours({}),
    "crosscot, 1,000 a sub-dataset": ours({ max_per_source: 1000 }),
    "Python ijson, parse only": peer('sum(1 for _ in ijson.items(file, "item"))'),
    "Python json.load, parse only": peer("len(json.load(file))"),
  };
  const rows = [];
  for (const [reader, command] of Object.entries(readers)) {
    const { output, cpuS, peakMb } = await measure(command);
    rows.push([reader, output.trim(), cpuS.toFixed(1), peakMb.toFixed(0)]);
  }
  console.log(`${records} records, ${Math.round(statSync(path).size / 1e6)} MB\n`);
  printTable(["Reader", "Rows", "CPU s", "Peak MB"], rows);
}

const [first = "615000", path, settings] = process.argv.slice(2);
await (first === "ingest" ? ingest(path, JSON.parse(settings)) : compare(Number(first)));
