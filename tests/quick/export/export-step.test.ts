import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { blobs } from "../../../shared/backends/blobs.ts";
import { exportStep } from "../../../shared/export/export-step.ts";
import { planTars } from "../../../shared/export/manifest.ts";
import { checkOutFolder, publish } from "../../../shared/export/publish.ts";
import { readParquet } from "../../../shared/files/parquet-read.ts";
import { digestBytes } from "../../../shared/seeded.ts";
import { readJsonl, scratch } from "../../helpers/folders.ts";
import { audited, dropped, jobFor, publishOutcomes, putPicture, runIn, verified } from "../../helpers/outcomes.ts";

const times = (size, make) => Array.from({ length: size }, (_, number) => make(number));

async function contents(folder) {
  const files = {};
  for await (const name of blobs.list(folder)) files[name] = digestBytes(readFileSync(join(folder, name)));
  return files;
}

async function parquetRows(out) {
  const rows = [];
  for (const name of readdirSync(join(out, "data"))) {
    for await (const row of readParquet(join(out, "data", name))) {
      rows.push({ ...row, teacher_attempts: Number(row.teacher_attempts) });
    }
  }
  return rows;
}

describe("the files of a dataset", () => {
  it("hold the same rows as Parquet and JSONL, in the card's columns, and account for every sample", async () => {
    const labelled = { ...audited("pass"), second: { model: "second-1", agrees: false }, pairId: "p" };
    const outcomes = [verified(0, labelled), dropped(1, "wrong_answer", { reply: "secret" }), verified(2)];
    const { out, report } = await publishOutcomes(runIn(scratch()), outcomes);
    const rows = readJsonl(join(out, "train.jsonl"));
    expect(Object.keys(rows[0]).join(" ")).toBe(
      "uid category source task_family images question answer gold teacher_model visual_audit second_teacher_agrees " +
        "teacher_answer teacher_attempts auditor_model second_teacher_model pair_id synthesis",
    );
    expect(rows).toMatchObject([
      { uid: "row-0", images: ["0-left.png", "0-right.png"], visual_audit: "pass", second_teacher_agrees: false },
      { uid: "row-2", visual_audit: null, second_teacher_agrees: null, pair_id: null, synthesis: null },
    ]);
    expect(rows[0].answer).toMatch(new RegExp(`<answer>${rows[0].gold}</answer>$`));
    expect(await parquetRows(out)).toEqual(rows);
    expect(readJsonl(join(out, "dropped.jsonl"))).toEqual([
      { uid: "row-1", reason: "wrong_answer", detail: "as planned" },
    ]);
    expect(report).toMatchObject({ format: 1, ingested: 3, kept: 2, dropped: { wrong_answer: 1 }, spend_usd: 0 });
    expect(report.tiers).toEqual({ all: 2, audited: 1, agreed: 0 });
    expect(JSON.parse(readFileSync(join(out, "report.json"), "utf8"))).toEqual(report);
  });

  it.each([[[]], [[dropped(0, "refused")]]])("are all written when nothing is kept", async (outcomes) => {
    const { out, report } = await publishOutcomes(runIn(scratch()), outcomes);
    expect(report).toMatchObject({ ingested: outcomes.length, kept: 0 });
    expect(await parquetRows(out)).toEqual([]);
    expect(readFileSync(join(out, "train.jsonl"), "utf8")).toBe("");
    for (const name of ["README.md", "report.html"]) {
      expect(readFileSync(join(out, name), "utf8")).toContain("No row was kept");
      expect(readFileSync(join(out, name), "utf8")).not.toMatch(/NaN|undefined|Infinity/);
    }
  });

  it("have even gold letters, each still naming the option that the trace chose", async () => {
    const outcomes = times(80, (number) => verified(number, { gold: { kind: "option", index: 0 } }));
    const { out, report } = await publishOutcomes(runIn(scratch()), outcomes);
    expect(report.letters[0].before).toEqual([80, 0, 0, 0]);
    expect(Math.max(...report.letters[0].after) - Math.min(...report.letters[0].after)).toBeLessThanOrEqual(2);
    for (const row of readJsonl(join(out, "train.jsonl"))) expect(row.question).toContain(`(${row.gold}) cat`);
  });

  it("put a source's name only before a path that names different pictures", async () => {
    const folder = scratch();
    const same = Buffer.from(readFileSync(join(folder, "a", (await putPicture(folder, "a", "seed.png")).path)));
    const pair = async (root) => [
      await putPicture(folder, root, "x.png"),
      await putPicture(folder, root, "y.png", same),
    ];
    const taken = [await putPicture(folder, "a", "b/x.png"), await putPicture(folder, "a", "z.png")];
    const outcomes = [await pair("a"), await pair("b"), taken].map((images, number) => verified(number, { images }));
    const { out } = await publishOutcomes(runIn(folder, { sources: ["a", "b"] }), outcomes);
    expect(readJsonl(join(out, "train.jsonl")).map((row) => row.images)).toEqual([
      ["a/x.png", "y.png"],
      ["b_/x.png", "y.png"],
      ["b/x.png", "z.png"],
    ]);
  });

  it("include kept rows' generated pictures once, in a tar that joins all parts, and embedded ones loose", async () => {
    const folder = scratch();
    const made = (name) => putPicture(folder, "synthetic", `synthetic/${name}.png`);
    const [one, two, long, unused] = await Promise.all(["1", "2", `${"long/".repeat(60)}é`, "unused"].map(made));
    const inside = await putPicture(folder, "embedded", "images/embedded/e.png");
    const outcomes = [
      verified(0, { images: [one, two] }),
      ...times(10_000, (number) => dropped(number + 9, "duplicate")),
      ...times(200, (number) =>
        dropped(number + 20_000, "wrong_answer", { question: verified(1, { images: [unused] }) }),
      ),
      verified(1, { images: [two, long, inside] }),
    ];
    const { out } = await publishOutcomes(runIn(folder), outcomes);
    const listed = execFileSync("tar", ["--quoting-style=literal", "-xvf", "images/synthetic.tar"], {
      cwd: out,
      encoding: "utf8",
    });
    expect(listed.trim().split("\n")).toEqual([one.path, two.path, long.path]);
    for (const { path, id } of [one, two, long, inside]) expect(digestBytes(readFileSync(join(out, path)))).toBe(id);
  });

  it("number the tars past their size", () => {
    const parts = [4096, 0, 4096, 4096].map((tarBytes) => ({ tarBytes }));
    expect(planTars(parts, 9000)).toEqual({
      "images/synthetic-00000-of-00002.tar": [{ path: "parts/0.tar", end: 3072 }, { path: "parts/2.tar" }],
      "images/synthetic-00001-of-00002.tar": [{ path: "parts/3.tar" }],
    });
  });
});

describe("an interrupted export", () => {
  it("gives the same bytes after any deadlines and crashes", async () => {
    const folder = scratch();
    const run = runIn(folder, { sources: ["a", "b"] });
    const outcomes = times(21_000, (number) =>
      number % 9 > 0
        ? dropped(number, "wrong_answer")
        : verified(number, { gold: { kind: "option", index: number % 2 } }),
    );
    const { out } = await publishOutcomes(run, outcomes, { blockSize: 1000 });
    const job = jobFor(run, outcomes, join(folder, "again"), { blockSize: 1000 });
    let reads = 0;
    const readBlock = (index) => (++reads % 29 === 0 ? Promise.reject(new Error("crash")) : job.readBlock(index));
    const results = [];
    while (results.at(-1) !== true)
      results.push(await exportStep({ ...job, readBlock }, 0).catch((error) => error.message));
    expect(results).toEqual(expect.arrayContaining([false, "crash"]));
    expect(await exportStep(job, 0)).toBe(true);
    await publish(job.folder, join(folder, "resumed"));
    expect(await contents(join(folder, "resumed"))).toEqual(await contents(out));
    expect(readdirSync(join(out, "data"))).toHaveLength(3);
  });

  it("fails where the second pass sees fewer samples than the first", async () => {
    const folder = scratch();
    const blocks = [[verified(0), verified(1)], [verified(0)]];
    const job = { ...jobFor(runIn(folder), [], folder), blocks: 1, readBlock: async () => blocks.shift() };
    await expect(exportStep(job, Number.POSITIVE_INFINITY)).rejects.toThrow(/2 samples were ingested, but 1 were kept/);
  });

  it("fails, naming it, where a generated picture is gone", async () => {
    const folder = scratch();
    const image = await putPicture(folder, "synthetic", "synthetic/1.png");
    rmSync(join(folder, "synthetic", image.path));
    await expect(publishOutcomes(runIn(folder), [verified(0, { images: [image, image] })])).rejects.toThrow(
      /1.png is gone/,
    );
  });

  it("never looks finished, and the next one recovers", async () => {
    const run = runIn(scratch());
    const { out, work } = await publishOutcomes(run, [verified(0)]);
    rmSync(join(work, "parts"), { recursive: true });
    await expect(publish(work, out)).rejects.toThrow();
    expect(["report.json", "README.md"].filter((name) => existsSync(join(out, name)))).toEqual([]);
    expect((await publishOutcomes(run, [verified(0)])).report.kept).toBe(1);
  });
});

describe("the output folder", () => {
  it("loses the files of an earlier export, and none of the user's", async () => {
    const folder = scratch();
    const images = [
      await putPicture(folder, "synthetic", "synthetic/1.png"),
      await putPicture(folder, "embedded", "images/embedded/e.png"),
    ];
    const { out } = await publishOutcomes(runIn(folder), [verified(0, { images })]);
    const theirs = ["crosscot.yaml", "data/train-extra.parquet", "images/embedded/mine.png"];
    for (const name of theirs) writeFileSync(join(out, name), "mine");
    writeFileSync(join(out, "README.md"), `${readFileSync(join(out, "README.md"))}Cite us!`);
    await publishOutcomes(runIn(folder), [verified(1)]);
    await publishOutcomes(runIn(folder), [verified(2)]);
    const names = Object.keys(await contents(out));
    expect(names.filter((name) => name.startsWith("images/"))).toEqual(["images/embedded/mine.png"]);
    for (const name of theirs) expect(readFileSync(join(out, name), "utf8")).toBe("mine");
    const edited = names.filter((name) => name.startsWith("README.edited"));
    expect(edited.map((name) => readFileSync(join(out, name), "utf8").slice(-8))).toEqual(["Cite us!"]);
  });

  it.each(["README.md", "train.jsonl", "report.json"])("is refused while it holds the user's own %s", async (name) => {
    const folder = scratch();
    await blobs.write(join(folder, "out", name), "mine");
    await expect(checkOutFolder(join(folder, "out"))).rejects.toThrow(/was not written by "crosscot run"/);
    await expect(publishOutcomes(runIn(folder), [verified(0)])).rejects.toThrow(name);
    expect(readdirSync(join(folder, "out"))).toEqual([name]);
  });

  it("is refused where a file or a folder is in the way", async () => {
    const folder = scratch();
    writeFileSync(join(folder, "data"), "");
    await expect(checkOutFolder(folder)).rejects.toThrow(/data is a file/);
    await expect(checkOutFolder(join(folder, "data", "below"))).rejects.toThrow(/data is a file/);
    mkdirSync(join(folder, "out", "README.md"), { recursive: true });
    await expect(checkOutFolder(join(folder, "out"))).rejects.toThrow(/README.md is a folder/);
  });

  it("is refused where its dataset is the run's own source", async () => {
    const { out } = await publishOutcomes(runIn(scratch()), [verified(0)]);
    await checkOutFolder(out, [{ path: join(out, "questions.jsonl") }]);
    for (const source of [out, join(out, "train.jsonl")]) {
      await expect(checkOutFolder(out, [{ path: source }])).rejects.toThrow(/is a source of this run/);
    }
  });

  it.each([
    [{ format: 2, files: [] }, /newer crosscot/],
    [{ format: 1, files: ["../a.jsonl"] }, /no file of that folder/],
    [{ format: 1 }, /damaged/],
  ])("is refused with the receipt %j", async (receipt, message) => {
    const folder = scratch();
    writeFileSync(join(folder, ".crosscot-run.json"), JSON.stringify(receipt));
    await expect(checkOutFolder(folder)).rejects.toThrow(message);
  });
});
