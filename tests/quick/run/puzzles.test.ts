import { readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { openSqliteState } from "../../../shared/backends/local/sqlite-state.ts";
import { updateItem } from "../../../shared/backends/update.ts";
import { loadConfig, synthesize } from "../../../shared/index.ts";
import { writeFiles } from "../../helpers/archives.ts";
import { readJsonl } from "../../helpers/folders.ts";
import { scenes } from "../../helpers/puzzles.ts";
import { setUp } from "../../helpers/setup.ts";

const [FIRST, SECOND, OTHER] = Object.values(await scenes(3));
const PUZZLES = { sources: [], synthetic: { photos: "photos", jigsaw: 12, license: "CC BY-NC 4.0" } };
const CHECKED = { decontaminate: { against: ["benchmark"] } };

async function withPhotos(settings = {}) {
  const { server, project } = await setUp([], { every: { price: { input: 0, output: 0 } }, min_usable_share: 0 });
  writeFiles(project.folder, { "photos/seen.jpg": FIRST, "photos/new.jpg": SECOND, "benchmark/1.jpg": FIRST });
  project.configure({ ...PUZZLES, ...settings });
  return { server, project, at: (...path) => join(project.folder, ...path) };
}

describe("a second run", () => {
  it("takes its puzzles as the first made them, and makes again those whose pictures are gone", async () => {
    const { server, project, at } = await withPhotos();
    await project.build();
    const [rows, calls] = [project.rows(), server.requests.length];
    const kept = (row) => at(".crosscot/datasets/test/pictures", row.images[0]);
    rmSync(kept(rows[0]));
    // As if another encoder had made it: a puzzle that is cut again loses the mark.
    const state = openSqliteState(at(".crosscot/datasets/test"));
    for (const [key, puzzles] of state.entries("puzzle/")) {
      await updateItem(state, key, () => puzzles.map((puzzle) => ({ ...puzzle, category: "As first made" })));
    }
    state.close();
    await project.build();
    expect(project.rows()).toEqual(rows.map((row, index) => (index ? { ...row, category: "As first made" } : row)));
    expect(statSync(kept(rows[0])).size).toBeGreaterThan(0);
    expect(server.requests).toHaveLength(calls);
  });

  it("cuts afresh from a photo that has changed, and not at all from one that has become a benchmark's", async () => {
    const { project, at } = await withPhotos();
    const parents = () => new Set(project.rows().map((row) => JSON.parse(row.synthesis).parent.path));
    await project.build();
    const before = project.rows().flatMap((row) => row.images);
    expect(parents()).toEqual(new Set(["seen.jpg", "new.jpg"]));

    writeFileSync(at("photos/new.jpg"), OTHER);
    project.configure({ ...PUZZLES, ...CHECKED });
    await project.build();
    expect(parents()).toEqual(new Set(["new.jpg"]));
    expect(project.rows().filter((row) => before.includes(row.images[0]))).toEqual([]);
  });
});

describe("puzzles that an earlier command cut", () => {
  async function synthesized(settings = {}) {
    const made = await withPhotos(settings);
    await synthesize(await loadConfig(made.project.config), { out: made.at("puzzles") });
    made.project.configure({ sources: ["puzzles"], max_failed_share: 0.9, ...CHECKED });
    const rows = readJsonl(made.at("puzzles/questions.jsonl"));
    return { ...made, leaked: rows.filter(({ parent }) => parent === "seen.jpg").map(({ id }) => id) };
  }
  const contaminated = (project) => project.dropped().filter(({ reason }) => reason === "contaminated");

  it("are dropped if their photo is a benchmark's, and keep its licence", async () => {
    const { project, leaked } = await synthesized();
    await project.build();
    expect(leaked.length).toBeGreaterThan(0);
    expect(contaminated(project).map(({ uid }) => uid)).toEqual(leaked);
    expect(contaminated(project)[0].detail).toMatch(/its parent photo seen.jpg: a copy of 1.jpg in benchmark/);
    expect(readFileSync(join(project.out, "README.md"), "utf8")).toContain("Non-commercial use only");
  });

  it("are checked so too where they come from a built dataset", async () => {
    const { project, at } = await withPhotos();
    await project.build({ out: at("first") });
    const rows = readJsonl(at("first/train.jsonl")).filter(({ synthesis }) => synthesis.includes("seen.jpg"));
    project.configure({ sources: ["first"], ...CHECKED });
    await project.build();
    expect(rows.length).toBeGreaterThan(0);
    expect(contaminated(project).map(({ uid }) => uid)).toEqual(rows.map(({ uid }) => uid));
  });

  it("stop the run if their photos have moved, until the config says where to", async () => {
    const { server, project, at, leaked } = await synthesized();
    renameSync(at("photos"), at("moved"));
    await expect(project.build()).rejects.toThrow(/its parent photo .* name its folder in synthetic.photos/);
    expect(server.requests).toEqual([]);
    project.configure({ sources: ["puzzles"], synthetic: { photos: "moved" }, ...CHECKED });
    expect((await project.build()).dropped.contaminated).toBe(leaked.length);
  });

  it("need no photos if they were checked against the same benchmarks", async () => {
    const { project, at } = await synthesized(CHECKED);
    rmSync(at("photos"), { recursive: true });
    const { ingested, dropped } = await project.build();
    expect(ingested).toBe(12);
    expect(dropped.missing_image).toBeUndefined();
  });
});
