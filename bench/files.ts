// usage: npx node bench/files.ts. Writes 1.4 GB to the temporary folder. Each reader runs in a process of its own.

import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { blobs } from "../shared/backends/blobs.ts";
import { openImageRoot } from "../shared/files/image-root.ts";
import { readJsonRecords } from "../shared/files/json-records.ts";
import { tarOf, writeFiles, zipOf } from "../tests/helpers/archives.ts";
import { llavaRecord } from "../tests/helpers/llava-cot.ts";
import { benchFolder, measureSync, printTable } from "./measure.ts";

const PICTURES = 1000;
const PASSES = 10;
const MEMBERS = 500_000;
const pathOf = (index: number): string => `coco/train2017/${String(index).padStart(12, "0")}.jpg`;
const membersOf = (count: number, content: () => Buffer) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [pathOf(index), content()]));

async function readPictures(location: string): Promise<void> {
  const root = openImageRoot([location]);
  for (let index = 0; index < PICTURES * PASSES; index++) {
    const path = pathOf(index % PICTURES);
    if (!(await root.stat(path)) || !(await root.read(path))) throw new Error(`${path} is missing`);
  }
}

async function readArray(location: string): Promise<void> {
  for await (const record of readJsonRecords(location)) if ("problem" in record) throw new Error(record.problem);
}

function* gigabyteArray(): Generator<string> {
  const items = `${JSON.stringify(llavaRecord("id"), null, 4)},\n`.repeat(1000);
  yield "[";
  for (let bytes = 0; bytes < 1e9; bytes += items.length) yield items;
  yield "{}]";
}

const pictures = () => membersOf(PICTURES, () => randomBytes(100_000));
const CASES = {
  "10,000 pictures of 100 KB, folder": ["folder", (at) => writeFiles(at, pictures()), readPictures],
  "10,000 pictures of 100 KB, zip": ["a.zip", (at) => blobs.write(at, zipOf(pictures())), readPictures],
  "10,000 pictures of 100 KB, tar": ["a.tar", async (at) => blobs.write(at, await tarOf(pictures())), readPictures],
  "Opening a zip of 500,000 members": [
    "many.zip",
    (at) =>
      blobs.write(
        at,
        zipOf(
          membersOf(MEMBERS, () => Buffer.from("x")),
          { method: 0, zip64: true },
        ),
      ),
    (at) => openImageRoot([at]).stat(pathOf(0)),
  ],
  "A JSON array of 1 GB": ["a.json", (at) => blobs.write(at, gigabyteArray()), readArray],
};

const [name, location] = process.argv.slice(2);
if (name) {
  await CASES[name][2](location);
} else {
  const rows = [];
  for (const [title, [file, write]] of Object.entries(CASES)) {
    const at = join(benchFolder(), file);
    await write(at);
    const { cpuS, peakMb } = measureSync([process.execPath, import.meta.filename, title, at]);
    rows.push([title, cpuS.toFixed(1), peakMb.toFixed(0)]);
  }
  printTable(["Reading", "CPU s", "Peak MB"], rows);
}
