import { cpSync, existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { describe, expect, it } from "vitest";
import { findCopy } from "../../../shared/decontamination/find-copy.ts";
import { buildIndex } from "../../../shared/decontamination/reference-index.ts";
import { referenceThumbnail } from "../../../shared/decontamination/reference-thumbnail.ts";
import { UsageError } from "../../../shared/errors.ts";
import { writeParquet } from "../../../shared/files/parquet-write.ts";
import { splitInto, tarOf, writeFiles, zipOf } from "../../helpers/archives.ts";
import { check, photo } from "../../helpers/copies.ts";
import { scratch } from "../../helpers/folders.ts";

const [a, b, c] = await Promise.all([0, 1, 2].map(photo));
const base64 = (bytes) => bytes.toString("base64");
const cut = a.subarray(0, 2000);
const mirb = JSON.stringify([{ images: ["images/a.jpg", "images/b.jpg"], questions: "?", answers: "A" }]);
const tsv = (...images) =>
  ["index\tquestion\timage\timage_path", ...images.map((image, n) => `${n}\t?\t${image}\t${n}.jpg`)].join("\n");

async function parquet(columns, rows) {
  const file = join(scratch(), "file.parquet");
  await writeParquet(file, columns, rows);
  return readFileSync(file);
}

function against(files, reference = "") {
  const folder = scratch();
  writeFiles(folder, { "queries/a.jpg": a, "queries/b.jpg": b, "queries/c.jpg": c });
  writeFiles(join(folder, "benchmark"), files);
  return check(folder, join(folder, "queries"), [join(folder, "benchmark", reference)]);
}

describe("references as they are distributed", () => {
  const both = { "images/a.jpg": a, "images/b.jpg": b };
  const image = (bytes) => ({ bytes, path: "old.jpg" });
  it.each([
    [
      "a folder",
      async () => ({ ...both, "README.md": "#", "labels.csv": "x,y\n1,2", "notes.json": "{" }),
      "",
      "images/b.jpg",
    ],
    ["a zip", async () => ({ "set.zip": zipOf(both) }), "set.zip", "images/b.jpg"],
    ["a split zip", async () => splitInto(3, "set.zip", zipOf(both)), "set.zip", "images/b.jpg"],
    ["a tar", async () => ({ "set.tar": await tarOf(both) }), "set.tar", "images/b.jpg"],
    ["a zip in a subfolder", async () => ({ "val/set.zip": zipOf(both) }), "", "val/set.zip/images/b.jpg"],
    ["JSON and a zip", async () => ({ "count.json": mirb, "images.zip": zipOf(both) }), "", "images/b.jpg"],
    [
      "JSON beside a zip",
      async () => ({ "count.json": mirb, "images.zip": zipOf(both) }),
      "count.json",
      "images/b.jpg",
    ],
    [
      "VLMEvalKit's TSV",
      async () => ({ "M.tsv": tsv(base64(a), "0", `['${base64(a)}', '${base64(b)}']`) }),
      "M.tsv",
      "M.tsv:4:image[1]",
    ],
    [
      "Parquet with numbered columns",
      async () => ({
        "Jigsaw/val.parquet": await parquet({ image_1: "image", image_2: "image" }, [
          { image_1: image(a) },
          { image_2: image(b) },
        ]),
      }),
      "",
      "Jigsaw/val.parquet:2:image_2",
    ],
    [
      "Parquet with a list under any name",
      async () => ({
        "test.parquet": await parquet({ frames: { list: "image" } }, [{ frames: [image(a), image(b)] }]),
      }),
      "test.parquet",
      "test.parquet:1:frames[1]",
    ],
  ])("reads %s", async (_, files, reference, nameOfB) => {
    const { found, benchmarks } = await against(await files(), reference);
    expect(Object.keys(found)).toEqual(["a.jpg", "b.jpg"]);
    expect(found["b.jpg"]).toBe(nameOfB);
    expect(benchmarks).toEqual([{ name: reference || "benchmark", images: 2 }]);
  });

  it.each([
    ["is missing", async () => ({}), "", /does not exist/],
    ["has no images", async () => ({ "README.md": "#" }), "", /holds no images/],
    [
      "has only text columns",
      async () => ({ "t.parquet": await parquet({ q: "string" }, [{ q: "?" }]) }),
      "",
      /holds no images/,
    ],
    ["has a truncated image", async () => ({ "b.jpg": b, "cut.jpg": cut }), "", /cut\.jpg/],
    ["has a truncated image in a row", async () => ({ "M.tsv": tsv(base64(b), base64(cut)) }), "", /M\.tsv:3:image/],
    ["has a format that cannot be decoded", async () => ({ "b.jpg": b, "x.heic": "?" }), "", /x\.heic/],
    [
      "has a Git LFS pointer for a file",
      async () => ({ "b.jpg": b, "v.parquet": "version https://git-lfs" }),
      "",
      /v\.parquet/,
    ],
    ["has a cut zip", async () => ({ "b.jpg": b, "set.zip": zipOf(both).subarray(0, 999) }), "", /set\.zip/],
    ["names an image that it lacks", async () => ({ "count.json": mirb, "images/a.jpg": a }), "", /images\/b\.jpg/],
    ["borrows from a row that it lacks", async () => ({ "M.tsv": tsv(base64(a), "7") }), "M.tsv", /index 7/],
    ["is no picture at all", async () => ({ "notes.txt": "?" }), "notes.txt", /notes\.txt/],
  ])("refuses one that %s", async (_, files, reference, message) => {
    const error = await against(await files(), reference).catch((error) => error);
    expect(error).toBeInstanceOf(UsageError);
    expect(error.message).toMatch(message);
  });
});

describe("the index", () => {
  function setUp(files, reference = "") {
    const folder = scratch();
    const benchmark = join(folder, "benchmark");
    writeFiles(benchmark, files);
    const build = (rule = "robust") =>
      buildIndex({ against: [join(benchmark, reference)], rule }, join(folder, "cache"));
    return { folder, benchmark, build };
  }
  const builtAt = ({ location }) => statSync(join(location, "thumbnails.bin")).mtimeMs;

  it("is built once, and again when a reference changes", async () => {
    const { benchmark, build } = setUp({ "a.jpg": a });
    const first = await build();
    const time = builtAt(first);
    expect(await build()).toEqual(first);
    expect(builtAt(first)).toBe(time);
    expect((await build("card")).id).not.toBe(first.id);
    writeFiles(benchmark, { "a.jpg": a });
    expect(await build()).toEqual(first);

    writeFiles(benchmark, { "a.jpg": b });
    const second = await build();
    expect(second.id).not.toBe(first.id);
    expect(existsSync(first.location)).toBe(false);
    expect(await findCopy({ index: second.location, rule: "robust", bytes: a })).toEqual({});
  });

  it("notices a change to a picture that a reference only names", async () => {
    const { benchmark, build } = setUp({ "count.json": mirb, "images/a.jpg": a, "images/b.jpg": b }, "count.json");
    const first = await build();
    writeFiles(benchmark, { "images/b.jpg": c });
    expect((await build()).id).not.toBe(first.id);
  });

  it("has the same id for the same pictures in another place, and mends a lost file", async () => {
    const { build } = setUp({ "a.jpg": a });
    const { id, location } = await build();
    expect((await setUp({ "a.jpg": a }).build()).id).toBe(id);
    rmSync(join(location, "views.bin"));
    expect(await findCopy({ index: (await build()).location, rule: "robust", bytes: a })).toHaveProperty(
      "match.image",
      "a.jpg",
    );
  });

  it("works as a copy, without the references, and is read once", async () => {
    const { folder, benchmark, build } = setUp({ "a.jpg": a, "b.jpg": b });
    const index = join(folder, "copy");
    cpSync((await build()).location, index, { recursive: true });
    rmSync(benchmark, { recursive: true });
    const { match } = await findCopy({ index, rule: "robust", bytes: b });
    expect(match).toEqual({
      benchmark: "benchmark",
      image: "b.jpg",
      rule: "robust",
      distance: 0,
      pixelDifference: 0,
      correlation: 1,
    });

    const thumbnail = await referenceThumbnail(index, match);
    expect(await sharp(thumbnail).metadata()).toMatchObject({ format: "jpeg", width: 128, height: 96 });
    expect(await referenceThumbnail(index, { ...match, image: "c.jpg" })).toBeUndefined();
    rmSync(index, { recursive: true });
    expect(await findCopy({ index, rule: "robust", bytes: thumbnail })).toHaveProperty("match.image", "b.jpg");
  });

  it("is refused in a newer format", async () => {
    const { location } = await setUp({ "a.jpg": a }).build();
    writeFileSync(join(location, "entries.json"), '{"format":999}');
    await expect(findCopy({ index: location, rule: "robust", bytes: a })).rejects.toThrow(/format 999/);
  });
});
