import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { describe, expect, it } from "vitest";
import { blobs } from "../../../shared/backends/blobs.ts";
import { referencedImages } from "../../../shared/cleaning/clean-record.ts";
import { cleanStep } from "../../../shared/cleaning/clean-step.ts";
import { planClean } from "../../../shared/cleaning/plan-clean.ts";
import { publishCleaned } from "../../../shared/cleaning/publish-cleaned.ts";
import { readCleaned } from "../../../shared/cleaning/read-cleaned.ts";
import { clean } from "../../../shared/index.ts";
import { drawScene } from "../../../shared/synthetic/draw-scenes.ts";
import { splitInto, writeFiles, zipOf } from "../../helpers/archives.ts";
import { cli } from "../../helpers/cli.ts";
import { startFakeAws } from "../../helpers/fake-aws.ts";
import { readJsonl, scratch } from "../../helpers/folders.ts";
import { jsonl, llavaRecord, tagged } from "../../helpers/llava-cot.ts";

const LEAKY = llavaRecord("leaky", [tagged({ reasoning: "The correct answer is the given answer." })]);
const RECORDS = [llavaRecord("a"), LEAKY, "{broken", llavaRecord("b", ["No tags"]), llavaRecord("c")];
const [A, B, C] = await Promise.all([0, 1, 2].map((index) => drawScene(1, index)));
const PICTURES = { "coco/a.jpg": A, "coco/b.jpg": B, "coco/c.jpg": C };

function project(records = RECORDS, files = {}) {
  const folder = writeFiles(scratch(), { "train.jsonl": jsonl(records), ...files });
  const run = (...args) => cli(["clean", "train.jsonl", "--out", "out", ...args], { cwd: folder });
  return { folder, input: join(folder, "train.jsonl"), out: join(folder, "out"), run };
}

const rowsIn = (out) => Array.fromAsync(readCleaned(out));
const visibleIn = (out) => readdirSync(out).filter((name) => name !== ".crosscot-clean.json");
const reasonsIn = (out) => readJsonl(join(out, "dropped.jsonl")).map(({ uid, reason }) => [uid, reason]);

describe("the command", () => {
  it("writes the rows, the removals and the report", async () => {
    const { out, run } = project();
    const { code, stdout, stderr } = await run();
    expect(code).toBe(0);
    expect(stdout).toContain("Kept 3 of 5 records");
    expect(stderr).toContain("first at row 4");
    expect(visibleIn(out)).toEqual(["README.md", "dropped.jsonl", "report.json", "train.parquet"]);
    const rows = await rowsIn(out);
    expect(rows.map(Object.keys)).toEqual(rows.map(() => ["id", "image", "conversations"]));
    expect(rows.map(({ image }) => image)).toEqual(Object.keys(PICTURES));
    expect(reasonsIn(out)).toEqual([
      ["leaky", "leak_phrase"],
      ["train.jsonl:3", "malformed_row"],
    ]);
    expect(JSON.parse(readFileSync(join(out, "report.json"), "utf8"))).toMatchObject({
      recipe: "clean",
      ingested: 5,
      kept: 3,
      dropped: { leak_phrase: 1, malformed_row: 1 },
      removed_by_phrase: { "correct answer": 1, "given answer": 1, "standard answer": 0 },
      irregular_tags: { records: 1, rows: [4] },
    });
  });

  it.each([
    [
      ["--leak-phrases", "WHISKERS"],
      ["leaky", "b"],
    ],
    [["--no-leak-phrases"], ["a", "leaky", "b", "c"]],
  ])("takes %j", async (flags, ids) => {
    const { out, run } = project();
    await run(...flags);
    expect((await rowsIn(out)).map(({ id }) => id)).toEqual(ids);
  });

  it("takes a split zip as the shell expands it, and removes a benchmark's picture", async () => {
    const parts = splitInto(3, "image.zip", zipOf(PICTURES));
    const { out, run } = project(RECORDS, { ...parts, "bench/1.png": await sharp(B).resize(300).png().toBuffer() });
    expect((await run("--images", ...Object.keys(parts), "--against", "bench")).code).toBe(0);
    expect((await rowsIn(out)).map(({ id }) => id)).toEqual(["a", "c"]);
    expect(reasonsIn(out)).toContainEqual(["b", "contaminated"]);
  });
});

describe("pictures", () => {
  it("are embedded byte for byte, or cost their row with a reason", async () => {
    const at = (id, image) => ({ ...llavaRecord(id), image });
    const odd = [at("up", "../a.jpg"), at("url", "https://example.com/a.jpg"), at("none", null)];
    const files = { "coco/a.jpg": A, "coco/cut.jpg": B.subarray(0, B.length / 2), "coco/text.jpg": "text" };
    const { folder, input, out } = project(
      [...["a", "cut", "text", "gone"].map((id) => llavaRecord(id)), ...odd],
      files,
    );
    const report = await clean({ input, out, images: [folder] });
    const [first, ...rest] = await rowsIn(out);
    expect([first.image.path, A.equals(first.image.bytes)]).toEqual(["coco/a.jpg", true]);
    expect(rest).toMatchObject([{ id: "none", image: null }]);
    expect(Object.fromEntries(reasonsIn(out))).toEqual({
      cut: "corrupt_image",
      text: "corrupt_image",
      gone: "missing_image",
      up: "image_outside_root",
      url: "image_url",
    });
    expect(report.missing_by_folder).toEqual({ coco: 1 });
  });

  it("go in numbered files past the size, which a later clean replaces", async () => {
    const { folder, input, out } = project([...RECORDS, LEAKY], PICTURES);
    const { files } = await clean({ input, out, images: [folder], fileMb: 0.001 });
    expect(files).toEqual([0, 1, 2].map((index) => `train-0000${index}-of-00003.parquet`));
    expect((await rowsIn(out)).map(({ id }) => id)).toEqual(["a", "b", "c"]);
    writeFiles(out, { "train-notes.parquet": "mine" });
    await clean({ input, out });
    expect(visibleIn(out).filter((name) => name.endsWith(".parquet"))).toEqual([
      "train-notes.parquet",
      "train.parquet",
    ]);
  });
});

describe("a mistake", () => {
  it.each([
    ["no such file", { input: "none.jsonl" }, "does not exist"],
    ["no records", { input: "empty.jsonl" }, "holds no records"],
    ["another format", { input: "rows.csv" }, "No record could be read. rows.csv:1"],
    ["a cut-off array", { input: "cut.json" }, "is cut off"],
    ["no such root", { images: ["none"] }, "does not exist"],
    ["the wrong root", { images: ["other"] }, 'such as those in "coco/"'],
    ["benchmarks without pictures", { against: ["other"] }, "add --images"],
    ["an empty phrase", { leakPhrases: [" "] }, "cannot be empty"],
    ["no size", { fileMb: Number.NaN }, "--file-mb"],
  ])("is named, and leaves the earlier output whole: %s", async (_, change, message) => {
    const cut = JSON.stringify([llavaRecord("x"), llavaRecord("y")]).slice(0, -9);
    const files = { "empty.jsonl": "\n", "rows.csv": "id,image\n", "cut.json": cut, "other/1.jpg": A };
    const { folder, input, out } = project(RECORDS, files);
    await clean({ input, out });
    const wrong = { ...change, input: join(folder, change.input ?? "train.jsonl"), out };
    const images = change.images?.map((name) => join(folder, name));
    await expect(clean({ ...wrong, images })).rejects.toMatchObject({
      exitCode: 2,
      message: expect.stringContaining(message),
    });
    expect(await rowsIn(out)).toHaveLength(3);
  });

  it("never overwrites a file that clean did not write", async () => {
    const { input, out } = project(RECORDS, { "out/README.md": "mine" });
    await expect(clean({ input, out })).rejects.toThrow("would be overwritten");
    expect(readdirSync(out)).toEqual(["README.md"]);
  });

  it("keeps a card that was edited", async () => {
    const { input, out } = project();
    await clean({ input, out });
    writeFileSync(join(out, "README.md"), "my words");
    await clean({ input, out });
    const saved = readdirSync(out).find((name) => name.startsWith("README.edited"));
    expect(readFileSync(join(out, saved), "utf8")).toBe("my words");
  });
});

describe("steps", () => {
  it("on S3, each repeated as after a crash, give what one local pass gives", async ({ onTestFinished }) => {
    const aws = await startFakeAws();
    onTestFinished(() => aws.stop());
    const { folder, input, out } = project(RECORDS, PICTURES);
    const whole = await clean({ input, out, images: [folder] });

    const planned = await planClean({ input, out, images: [folder] });
    const job = { ...planned, input: `${aws.bucket}/in`, images: [`${aws.bucket}/img`], folder: `${aws.bucket}/work` };
    await blobs.write(job.input, readFileSync(input));
    for await (const path of referencedImages(planned)) await blobs.write(`${aws.bucket}/img/${path}`, PICTURES[path]);
    const checkpoint = `${job.folder}/checkpoint.json`;
    let steps = 1;
    for (let done = await cleanStep(job, 0); !done; steps++) {
      const before = await blobs.read(checkpoint);
      await cleanStep(job, 0);
      await blobs.write(checkpoint, before);
      done = await cleanStep(job, 0);
    }
    expect(steps).toBe(RECORDS.length);
    const stepped = join(folder, "stepped");
    expect({ ...(await publishCleaned(job, stepped)), files: [] }).toEqual({ ...whole, files: [] });
    expect(await rowsIn(stepped)).toEqual(await rowsIn(out));
    expect(reasonsIn(stepped)).toEqual(reasonsIn(out));
    expect(await Array.fromAsync(blobs.list(job.folder))).toEqual([]);
  });

  it("look unfinished until the end, and start over if the input changes", async () => {
    const { input, out } = project();
    expect(await cleanStep(await planClean({ input, out }), 0)).toBe(false);
    expect(existsSync(join(out, "report.json"))).toBe(false);
    await expect(rowsIn(out)).rejects.toThrow("no finished output");
    writeFileSync(input, jsonl([llavaRecord("new")]));
    await clean({ input, out });
    expect((await rowsIn(out)).map(({ id }) => id)).toEqual(["new"]);
  });

  it("refuse a newer format", async () => {
    const { input, out } = project();
    const report = await clean({ input, out });
    writeFiles(out, { "report.json": JSON.stringify({ ...report, format: 2 }) });
    await expect(rowsIn(out)).rejects.toThrow("newer crosscot");
    writeFiles(out, { ".crosscot-clean/checkpoint.json": '{"format":2}' });
    await expect(clean({ input, out })).rejects.toThrow("newer crosscot");
  });
});
