import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { defineConfig } from "../../../shared/config/load.ts";
import { openImageRoot } from "../../../shared/files/image-root.ts";
import { parquetName } from "../../../shared/layout/dataset-files.ts";
import { digestBytes } from "../../../shared/seeded.ts";
import { imageRootsOf } from "../../../shared/sources/image-roots.ts";
import { scratch } from "../../helpers/folders.ts";
import { publishOutcomes, putPicture, runIn, verified } from "../../helpers/outcomes.ts";
import { entriesOf, entriesOfRows } from "../../helpers/sources.ts";

const SYNTHESIS = { parent: { root: "photos", path: "cup.png" }, parameters: { hole: 1 } };
const ASKED = [
  { stem: "Which label is new?", options: ["B", "A", "C"], gold: { kind: "option", index: 0 } },
  {
    stem: "Given\n(A) it rains\n(B) it snows\nwhich holds?",
    options: ["both", "one"],
    gold: { kind: "option", index: 1 },
  },
  { stem: "Describe each.\nA. the left\nB. the right", options: [], gold: { kind: "text", text: "A cat and a dog" } },
  { stem: "Which image is darker?", options: [], gold: { kind: "image", number: 2 }, pairId: "p1" },
  { stem: "Which patch fits?", options: ["red", "blue"], gold: { kind: "option", index: 0 }, synthesis: SYNTHESIS },
];

async function dataset() {
  const folder = scratch();
  const places = [
    ["a", "1.png"],
    ["b", "2.png"],
    ["synthetic", "synthetic/3.png"],
    ["embedded", "images/embedded/4.png"],
  ];
  const images = await Promise.all(places.map(([root, path]) => putPicture(folder, root, path)));
  const rows = ASKED.map((asked, index) => verified(index, { ...asked, images }));
  const { out } = await publishOutcomes(runIn(folder, { sources: ["a", "b"], config: { balance: "none" } }), rows);
  return { folder, out, rows, images };
}

async function sourceAt(path, more = {}) {
  return (await defineConfig({ name: "again", sources: [{ path, ...more }] }, ".", { needsModels: false })).sources[0];
}

describe("a crosscot dataset", () => {
  it.each(["", "train.jsonl", "data", parquetName(0, 1)])(
    "read from %j gives back its questions and pictures",
    async (inside) => {
      const { out, rows, images } = await dataset();
      const source = await sourceAt(join(out, inside));
      const entries = await entriesOf(source.path);
      const labels = ({ uid, category, source, taskFamily }) => ({ uid, category, source, taskFamily });
      expect(entries).toMatchObject(rows.map((row, index) => ({ ...labels(row), ...ASKED[index] })));
      const root = openImageRoot(await imageRootsOf(source));
      const files = await Promise.all(entries[0].images.map(({ path }) => root.read(path)));
      expect(files.map(digestBytes)).toEqual(images.map(({ id }) => id));
    },
  );

  it("is refused where one of its roots would hide a picture of another, unless the config names the images", async () => {
    const { folder, out } = await dataset();
    await putPicture(folder, "a", "2.png");
    await expect(imageRootsOf(await sourceAt(out))).rejects.toThrow(/2\.png is one picture in .*a and another in .*b/);
    expect(await imageRootsOf(await sourceAt(out, { images: join(folder, "b") }))).not.toContain(join(folder, "a"));
  });

  it("hands its licences on to the card of the next, and of the one after", async () => {
    let path = "first.jsonl";
    for (const license of ["CC BY-NC 4.0", undefined, undefined]) {
      const folder = scratch();
      const sources = [{ name: "a", path, images: [folder], license }];
      const { out } = await publishOutcomes(runIn(folder, { config: { sources } }), [verified(1)]);
      expect(readFileSync(join(out, "README.md"), "utf8")).toMatch(/Non-commercial use only.*\(CC BY-NC 4\.0\)/);
      path = join(out, "train.jsonl");
    }
  });

  it("of puzzles alone keeps their parent photo", async () => {
    const images = ["synthetic/1.jpg", "synthetic/2.jpg"];
    const row = { images, question: "Same?", gold: "no", parent: "cup.png", parameters: { hole: 1 } };
    const entries = await entriesOfRows([row, { ...row, images: ["1.jpg", "2.jpg"] }]);
    expect(entries.map(({ synthesis }) => synthesis)).toEqual([SYNTHESIS, undefined]);
  });

  it("that came from the Hub still has its synthetic pictures", async () => {
    const { out } = await dataset();
    rmSync(join(out, ".crosscot-run.json"));
    expect(await imageRootsOf(await sourceAt(out))).toEqual([join(out, "images/synthetic.tar"), out]);
  });
});
