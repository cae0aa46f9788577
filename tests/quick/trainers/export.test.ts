import { existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import fc from "fast-check";
import sharp from "sharp";
import { describe, expect, it } from "vitest";
import { readParquet } from "../../../shared/files/parquet-read.ts";
import { clean } from "../../../shared/index.ts";
import { digestBytes } from "../../../shared/seeded.ts";
import { exportDataset } from "../../../shared/trainers/export-dataset.ts";
import { FORMATS } from "../../../shared/trainers/format-names.ts";
import { addRow, holdOut, newGroups } from "../../../shared/trainers/validation-split.ts";
import { cli } from "../../helpers/cli.ts";
import { readJsonl, scratch } from "../../helpers/folders.ts";
import { audited, publishOutcomes, putPicture, rowsWithPictures, runIn, verified } from "../../helpers/outcomes.ts";

const STRAY = "<image> <video> <audio> <|image_pad|>";

/** An export's rows in one shape: id, roles, texts with `<image>` for pictures, and the pictures' digests. */
async function readExport(out, format, split = "train") {
  const textOf = (content) => content.map?.((block) => block.text ?? "<image>").join("") ?? content;
  const rows = ["trl", "hf"].includes(format)
    ? await Array.fromAsync(readParquet(join(out, `data/${split}-00000.parquet`)))
    : readJsonl(join(out, `${split}.jsonl`));
  return rows.map((row) => ({
    id: row.id ?? row.uid,
    roles: (row.messages ?? row.conversations)?.map((turn) => turn.role ?? turn.from),
    texts: (row.messages ?? row.conversations)?.map((turn) => textOf(turn.content ?? turn.value)),
    pictures: [row.images ?? row.image ?? []]
      .flat()
      .map((image) => digestBytes(image.bytes ?? readFileSync(resolve(out, image)))),
  }));
}

async function built(rowsOf) {
  const folder = scratch();
  const rows = await rowsOf(folder);
  const { out: dataset } = await publishOutcomes(runIn(folder), rows);
  return { folder, rows, dataset, out: join(folder, "export") };
}

describe("a built dataset", () => {
  it.each(FORMATS)("goes to %s with every kind of picture, and one placeholder for each", async (format) => {
    const { folder, rows, dataset, out } = await built(async (folder) => {
      const places = { a: "x.png", synthetic: "synthetic/s.png", embedded: "images/embedded/e.png" };
      const images = await Promise.all(Object.entries(places).map((place) => putPicture(folder, ...place)));
      const row = verified(0, { images, stem: `Is ${STRAY} a tag?` });
      return [{ ...row, trace: { ...row.trace, connect: `Image 1 and Image 2 read ${STRAY}` } }];
    });
    for (const root of ["synthetic", "embedded"]) rmSync(join(folder, root), { recursive: true });
    await exportDataset({ dataset, format, out });
    const [row] = await readExport(out, format);
    expect(row.pictures).toEqual(rows[0].images.map(({ id }) => id));
    if (format === "hf") return;
    expect(row.roles).toEqual(format === "qwen-vl" ? ["human", "gpt"] : ["user", "assistant"]);
    expect(row.texts[0]).toMatch(/^Image 1: <image>\nImage 2: <image>\nImage 3: <image>\nIs \[image\]/);
    expect(row.texts.join("").match(/<(image|video|audio|\|\w+\|)>/g)).toHaveLength(3);
    expect(row.texts[1]).toMatch(/<answer>A<\/answer>$/);
  });

  it("gives pictures upright and on white, as the teacher saw them", async () => {
    const { dataset, out } = await built(async (folder) => {
      const clear = sharp({ create: { width: 20, height: 10, channels: 4, background: "#ff000000" } });
      const turned = await clear.clone().withMetadata({ orientation: 6 }).jpeg().toBuffer();
      const images = [
        await putPicture(folder, "a", "t.jpg", turned),
        await putPicture(folder, "a", "c.png", await clear.png().toBuffer()),
      ];
      return [verified(0, { images })];
    });
    await exportDataset({ dataset, format: "ms-swift", out });
    const [turned, clear] = readJsonl(join(out, "train.jsonl"))[0].images;
    expect(await sharp(turned).metadata()).toMatchObject({ width: 10, height: 20 });
    expect([...new Set(await sharp(clear).raw().toBuffer())]).toEqual([255]);
  });

  it("is balanced again within a tier, with each answer still naming its option", async () => {
    const labels = (number) => ({
      ...audited(number % 4 < 2 ? "pass" : "fail"),
      second: { model: "s", agrees: number % 4 !== 1 },
    });
    const { dataset, out } = await built((folder) => rowsWithPictures(folder, 80, labels));
    expect((await exportDataset({ dataset, format: "hf", out, tier: "audited" })).rows).toEqual({ train: 40 });
    await exportDataset({ dataset, format: "llama-factory", out, tier: "agreed" });
    const counts = { A: 0, B: 0, C: 0, D: 0 };
    for (const { texts } of await readExport(out, "llama-factory")) {
      const [, letter] = /<answer>(.)/.exec(texts[1]);
      expect(texts[0]).toContain(`(${letter}) cat`);
      counts[letter]++;
    }
    expect(counts.A + counts.B + counts.C + counts.D).toBe(20);
    expect(Math.max(...Object.values(counts)) - Math.min(...Object.values(counts))).toBeLessThanOrEqual(2);
    expect(existsSync(join(out, "data/train-00000.parquet"))).toBe(false);
  });

  it("keeps twins, and rows that share a picture or a parent photo, on one side of the split", async () => {
    const { dataset, out } = await built(async (folder) => {
      const rows = await rowsWithPictures(folder, 80);
      for (let first = 0; first < 80; first += 4) {
        const [one, twin, sharer, cut] = rows.slice(first);
        for (const row of [one, twin]) row.pairId = one.uid;
        sharer.images[0] = { ...twin.images[1] };
        cut.synthesis = { parent: { root: "photos", path: sharer.images[1].path }, parameters: {} };
      }
      return rows;
    });
    const heldWith = async (seed) => {
      const args = [
        "export",
        dataset,
        "--format",
        "llama-factory",
        "--validation",
        "0.2",
        "--seed",
        seed,
        "--out",
        out,
      ];
      expect((await cli(args)).stdout).toContain("64 train rows and 16 validation rows");
      return (await readExport(out, "llama-factory", "validation")).map(({ id }) => Math.floor(id.slice(4) / 4));
    };
    const held = await heldWith("1");
    expect(new Set(held).size).toBe(4);
    expect(await heldWith("1")).toEqual(held);
    expect(await heldWith("2")).not.toEqual(held);
    expect(JSON.parse(readFileSync(join(out, "dataset_info.json"), "utf8"))).toMatchObject({
      toy: { file_name: "train.jsonl", formatting: "sharegpt", tags: { role_tag: "role" } },
      toy_validation: { file_name: "validation.jsonl" },
    });
  });

  it("writes nothing while a picture is lost or changed, and finds moved ones with --images", async () => {
    const { folder, dataset, out } = await built((folder) => rowsWithPictures(folder, 2));
    const options = { dataset, format: "qwen-vl", out };
    renameSync(join(folder, "a"), join(folder, "moved"));
    await expect(exportDataset(options)).rejects.toThrow(/row-0: 0-l.png is not in .*Pass --images/);
    expect(existsSync(out)).toBe(false);
    const images = [join(folder, "moved")];
    expect((await exportDataset({ ...options, images })).rows).toEqual({ train: 2 });
    const path = join(folder, "moved", "1-r.png");
    writeFileSync(path, readFileSync(path).reverse());
    await expect(exportDataset({ ...options, images })).rejects.toThrow(/not the picture that the teacher saw/);
    expect(readdirSync(out)).toEqual([".crosscot-export.json", "images"]);
  });

  it("is refused where the options or the folder cannot serve", async () => {
    const { folder, dataset, out } = await built((folder) => rowsWithPictures(folder, 2));
    const attempt = (changes) => expect(exportDataset({ dataset, format: "ms-swift", out, ...changes })).rejects;
    await attempt({ tier: "audited" }).toThrow(/No row .* is in the tier "audited"/);
    await attempt({ validation: Number.NaN }).toThrow(/--validation/);
    await attempt({ dataset: folder }).toThrow(/no finished dataset/);
    await attempt({ out: dataset }).toThrow(/train.jsonl was not written by "crosscot export"/);
    const sidecar = join(dataset, "crosscot/samples.jsonl");
    const [first] = readFileSync(sidecar, "utf8").split("\n");
    for (const [text, message] of [
      [first, /has 1 of 2 rows/],
      [first.slice(0, 99), /:1 is damaged/],
      ['{"format":2}', /newer crosscot/],
    ]) {
      writeFileSync(sidecar, text);
      await attempt({}).toThrow(message);
    }
  });
});

describe("a cleaned dataset", () => {
  async function cleaned(embed) {
    const folder = scratch();
    const picture = await putPicture(folder, "a", "coco/1.png");
    const turns = (...texts) => texts.map((value, index) => ({ from: index % 2 ? "gpt" : "human", value }));
    const records = [
      { id: "one", image: picture.path, conversations: turns("What?\n<image>", "An <image> tag.", "Sure?", "Yes.") },
      { id: "text", conversations: [{ from: "system", value: "Be brief." }, ...turns("1+1?", "2")] },
    ];
    writeFileSync(join(folder, "in.jsonl"), records.map((record) => JSON.stringify(record)).join("\n"));
    const [dataset, images] = [join(folder, "out"), [join(folder, "a")]];
    await clean({ input: join(folder, "in.jsonl"), out: dataset, images: embed ? images : [] });
    return { picture, dataset, images, out: join(folder, "export") };
  }

  it.each(FORMATS)("goes to %s with its turns and its picture", async (format) => {
    const { picture, dataset, out } = await cleaned(true);
    await exportDataset({ dataset, format, out });
    const rows = await readExport(out, format);
    expect(rows.map(({ pictures }) => pictures)).toEqual([[picture.id], []]);
    if (format === "hf") return;
    expect(rows.map(({ texts }) => texts)).toEqual([
      ["<image>\nWhat?", "An [image] tag.", "Sure?", "Yes."],
      ["Be brief.\n\n1+1?", "2"],
    ]);
  });

  it("needs --images where it holds paths, and has no tiers", async () => {
    const { picture, dataset, images, out } = await cleaned(false);
    await expect(exportDataset({ dataset, format: "trl", out })).rejects.toThrow(/Pass --images/);
    await expect(exportDataset({ dataset, format: "trl", out, images, tier: "agreed" })).rejects.toThrow(/no --tier/);
    await exportDataset({ dataset, format: "trl", out, images });
    expect((await readExport(out, "trl"))[0].pictures).toEqual([picture.id]);
  });
});

it("never parts two rows that have a link in common, and leaves rows on both sides", () => {
  const links = fc.array(fc.array(fc.nat(60).map(String), { maxLength: 2 }), { minLength: 1, maxLength: 50 });
  fc.assert(
    fc.property(links, fc.double({ min: 0.01, max: 0.99, noNaN: true }), (linked, share) => {
      const rows = [...linked, []];
      const groups = newGroups();
      for (const row of rows) addRow(groups, row);
      const held = holdOut(groups, share, 1);
      const [train, validation] = [false, true].map((side) => rows.filter((_, row) => held[row] === side));
      expect(Math.min(train.length, validation.length)).toBeGreaterThan(0);
      expect(train.flat().filter((link) => validation.flat().includes(link))).toEqual([]);
    }),
    { seed: 1 },
  );
});
