import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { expect, it } from "vitest";
import { clean } from "../../shared/index.ts";
import { exportDataset } from "../../shared/trainers/export-dataset.ts";
import { corpus } from "../helpers/corpus.ts";
import { readJsonl, scratch } from "../helpers/folders.ts";
import {
  audited,
  dropped,
  publishOutcomes,
  putPicture,
  rowsWithPictures,
  runIn,
  verified,
} from "../helpers/outcomes.ts";
import { checkerPython, PYTHON_ENV } from "../helpers/python.ts";

const LOAD = `
import datasets, json, sys
loaded = datasets.load_dataset(sys.argv[1], cache_dir=sys.argv[2])
print(json.dumps({split: list(rows) for split, rows in loaded.items()}, default=lambda picture: picture.convert("RGB").size))
`;

/** Each split's rows as Python's `datasets` gives them, with a decoded picture as its [width, height]. */
function load(folder) {
  const output = execFileSync(checkerPython(), ["-c", LOAD, folder, scratch()], { env: PYTHON_ENV, stdio: "pipe" });
  return JSON.parse(String(output));
}

it("datasets loads the output folder as the rows of train.jsonl, across parts whose columns start out null", async () => {
  const folder = scratch();
  const images = [
    await putPicture(folder, "synthetic", "synthetic/1.png"),
    await putPicture(folder, "embedded", "images/embedded/2.png"),
  ];
  const synthesis = { parent: { root: "photos", path: "p.jpg" }, parameters: { x: 1 } };
  const full = { ...audited("pass"), second: { model: "second-1", agrees: true }, pairId: "p", synthesis, images };
  const drops = Array.from({ length: 10_000 }, (_, number) => dropped(number + 2, "duplicate"));
  const { out } = await publishOutcomes(runIn(folder), [
    verified(0, { stem: "Größer? 猫 🐈" }),
    ...drops,
    verified(1, full),
  ]);
  expect(load(out)).toEqual({ train: readJsonl(join(out, "train.jsonl")) });
});

it.each(["hf", "trl"])("datasets decodes the pictures of a built dataset's %s export, upright", async (format) => {
  const folder = scratch();
  const rows = await rowsWithPictures(folder, 10);
  const turned = await putPicture(folder, "a", "turned.jpg", readFileSync(corpus("exif", "Landscape_6.jpg")));
  for (const row of rows.slice(0, 5)) row.images[1] = turned;
  const { out: dataset } = await publishOutcomes(runIn(folder), rows);
  await exportDataset({ dataset, format, out: join(folder, "export"), validation: 0.2 });
  const { train, validation } = load(join(folder, "export"));
  expect([train.length, validation.length]).toEqual([8, 2]);
  expect(turned.width).toBeGreaterThan(turned.height);
  expect(train[0].images).toEqual(rows[0].images.map(({ width, height }) => [width, height]));
  if (format === "hf") return;
  expect(train[0].messages[0].content.map(({ type }) => type)).toEqual(["text", "image", "text", "image", "text"]);
  expect(train[0].messages[0].content[1]).toEqual({ type: "image", text: null });
});

it("datasets loads every row, in order, of an export that is cut at 500 MB", async () => {
  const folder = scratch();
  const noise = sharp(randomBytes(1000 * 1000 * 3), { raw: { width: 1000, height: 1000, channels: 3 } });
  const image = await putPicture(folder, "a", "noise.png", await noise.png().toBuffer());
  const rows = Array.from({ length: 90 }, (_, number) => verified(number, { images: [image, image] }));
  const { out: dataset } = await publishOutcomes(runIn(folder), rows);
  const out = join(folder, "export");
  await exportDataset({ dataset, format: "hf", out });
  expect(readdirSync(join(out, "data"))).toEqual(["train-00000.parquet", "train-00001.parquet"]);
  expect(load(out).train).toMatchObject(rows.map(({ uid }) => ({ uid, images: Array(2).fill([1000, 1000]) })));
});

it.each(["hf", "trl"])("datasets decodes the pictures of cleaned LLaVA-CoT records' %s export", async (format) => {
  const folder = scratch();
  const input = corpus("llava-cot", "reconstructed_train.jsonl");
  for (const { image } of readJsonl(input)) await putPicture(folder, "a", image);
  const { kept } = await clean({ input, images: [join(folder, "a")], out: join(folder, "out") });
  await exportDataset({ dataset: join(folder, "out"), format, out: join(folder, "export") });
  const sizes = load(join(folder, "export")).train.map((row) => row.image ?? row.images[0]);
  expect(kept).toBeGreaterThan(0);
  expect(sizes).toEqual(Array(kept).fill([24, 16]));
});
