import { randomUUID } from "node:crypto";
import { readFileSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { blobs } from "../../../shared/backends/blobs.ts";
import { newUpload } from "../../../shared/cloud/upload-files.ts";
import { uploadInputs } from "../../../shared/cloud/upload-inputs.ts";
import { readImage } from "../../../shared/files/image-root.ts";
import { loadConfig } from "../../../shared/index.ts";
import { listPhotos } from "../../../shared/run/parent-photos.ts";
import { modelsToRun, planRun } from "../../../shared/run/plan-run.ts";
import { makePuzzle } from "../../../shared/synthetic/make-puzzle.ts";
import { tarOf, writeFiles, zipOf } from "../../helpers/archives.ts";
import { startFakeAws } from "../../helpers/fake-aws.ts";
import { scratch } from "../../helpers/folders.ts";
import { question, questions, writeProject } from "../../helpers/project.ts";
import { ordersFor } from "../../helpers/puzzles.ts";

const aws = await startFakeAws();
afterAll(aws.stop);

function setUp(rows, settings = {}) {
  const project = writeProject(scratch(), "http://127.0.0.1:9/v1", rows, settings);
  const home = `${aws.bucket}/${randomUUID()}`;
  async function upload(options = {}) {
    const config = await loadConfig(project.config);
    const local = await planRun(config, await modelsToRun(config), home, options);
    const notices = [];
    const sending = newUpload(`${home}/inputs`, { onNotice: (text) => notices.push(text) });
    const run = await uploadInputs(local, sending);
    const read = async (path) => (await readImage(run.roots, { root: "questions", path }))?.toString();
    return { local, run, notices, read, ...sending.pictures };
  }
  return { project, upload };
}

it("sends only the pictures that are referenced and missing", async () => {
  const { project, upload } = setUp(questions(3));
  expect(await upload({ limit: 1 })).toMatchObject({ sent: 2, there: 0 });
  expect(await upload()).toMatchObject({ sent: 2, there: 2 });
  utimesSync(join(project.folder, "pictures/0.jpg"), 1, 1);
  expect(await upload()).toMatchObject({ sent: 0, there: 4 });
});

it("follows an edited, a deleted and an emptied folder's pictures, and an edited source", async () => {
  const { project, upload } = setUp([question(0, { images: ["a.jpg", "./b.jpg"] })]);
  writeFiles(project.folder, { "a.jpg": "before", "b.jpg": "before" });
  const first = await upload();
  writeFiles(project.folder, { "a.jpg": "edited" });
  rmSync(join(project.folder, "b.jpg"));
  const second = await upload();
  expect([await second.read("a.jpg"), await second.read("b.jpg")]).toEqual(["edited", undefined]);
  expect(second.run.files).toEqual(first.run.files);

  rmSync(join(project.folder, "a.jpg"));
  project.setRows([question(1, { images: ["a.jpg", "b.jpg"] })]);
  const third = await upload();
  expect(await third.read("a.jpg")).toBeUndefined();
  expect(await blobs.read(third.run.files.questions)).toEqual(readFileSync(join(project.folder, "questions.jsonl")));
});

it("takes pictures out of archives, leaves those on S3 there, and keeps the order of the roots", async () => {
  const remote = `${aws.bucket}/${randomUUID()}`;
  const images = ["zip.jpg", "both.jpg", "tar.jpg", "damaged.jpg"];
  const { project, upload } = setUp([question(0, { images })], {
    sources: [{ path: "questions.jsonl", images: ["first.zip", remote, "last.tar"] }],
  });
  for (const name of ["zip.jpg", "both.jpg"]) await blobs.write(`${remote}/${name}`, "from S3");
  const zip = zipOf({ "zip.jpg": "from the zip", "damaged.jpg": "intact", "unused.jpg": "" }, { method: 0 });
  zip.write("broken", zip.indexOf("intact"));
  const tar = await tarOf({ "both.jpg": "from the tar", "tar.jpg": "from the tar" });
  writeFiles(project.folder, { "first.zip": zip, "last.tar": tar });
  const { read, sent, notices } = await upload();
  expect(await Promise.all(images.map(read))).toEqual(["from the zip", "from S3", "from the tar", ""]);
  expect(sent).toBe(3);
  expect(notices).toEqual([expect.stringContaining("damaged.jpg")]);
});

it("sends no file from outside the image root", async () => {
  const { project, upload } = setUp([question(0, { images: ["../crosscot.yaml", "0.jpg"] })]);
  project.configure({ sources: [{ path: "questions.jsonl", images: "pictures" }] });
  expect((await upload()).sent).toBe(1);
});

it("sends only the photos that the puzzles could try, which then try the same ones", async () => {
  const synthetic = { photos: "photos", jigsaw: 1, correspondence: 1 };
  const { project, upload } = setUp([], { sources: [], synthetic });
  writeFiles(project.folder, Object.fromEntries(Array.from({ length: 400 }, (_, id) => [`photos/${id}.jpg`, "x"])));
  async function tried(run) {
    const paths = [];
    const context = { seed: 1, photos: await listPhotos(run), loadPhoto: async (path) => void paths.push(path) };
    for (const order of ordersFor(synthetic)) await makePuzzle(order, context);
    return paths;
  }
  const first = await upload();
  const paths = await tried(first.local);
  expect(first.sent).toBeLessThan(200);
  expect(await tried(first.run)).toEqual(paths);

  rmSync(join(project.folder, "photos", paths[0]));
  const second = await upload();
  expect(await tried(second.run)).toEqual(await tried(second.local));
});

it("sends the parent photo of a source's puzzle, for the stack to check", async () => {
  const puzzle = question(0, { synthesis: JSON.stringify({ parent: "pictures/5.jpg", parameters: {} }) });
  const { upload } = setUp([puzzle], { decontaminate: { against: "pictures/4.jpg" } });
  const { run, local } = await upload();
  const parent = { root: "parents of questions", path: "pictures/5.jpg" };
  expect(run.roots[parent.root]).toEqual([expect.stringMatching(/^s3:/)]);
  expect(await readImage(run.roots, parent)).toEqual(await readImage(local.roots, parent));
});
