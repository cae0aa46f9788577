import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { parse, stringify } from "yaml";
import { drawScene } from "../../../shared/synthetic/draw-scenes.ts";
import { writeFiles, zipOf } from "../../helpers/archives.ts";
import { setUp } from "../../helpers/setup.ts";

const example = parse(readFileSync(join(import.meta.dirname, "../../../examples/crossimage-cot.yaml"), "utf8"));
const SUB_DATASETS = `imagecode contrastive_caption nuscenes nextqa star RecipeQA_VisualCloze MagicBrush nlvr2 iconqa
  VISION Spot-the-Diff Birds-to-Words TQA WebQA CLEVR-Change MIT-States_StateCoherence IEdit AESOP multi_vqa ScanQA
  ALFRED`.split(/\s+/);

function recordOf(dataset, id) {
  const value = `<image><image>\nWhat is on the table in scene ${id}?\nA. an apple\nB. a book`;
  return {
    sample_id: 0,
    conversations: [
      { from: "human", value },
      { from: "gpt", value: "A" },
    ],
    image: [`${dataset}/1.jpg`, `${dataset}/2.jpg`],
    metadata: { dataset },
  };
}

it("builds the example's recipe from a download that is laid out as M4 is", async () => {
  const { server, project } = await setUp([]);
  const [first, second, benchmark] = await Promise.all([0, 1, 2].map((index) => drawScene(1, index)));
  const zips = SUB_DATASETS.map((name) => [
    `${name}.zip`,
    zipOf({ [`${name}/1.jpg`]: first, [`${name}/2.jpg`]: name === "TQA" ? benchmark : second }),
  ]);
  const annotations = { "m4_instruct_annotations.json": JSON.stringify(SUB_DATASETS.map(recordOf)) };
  writeFiles(join(project.folder, "M4-Instruct-Data"), { ...annotations, ...Object.fromEntries(zips) });
  writeFiles(project.folder, { "blink/1.jpg": benchmark });
  for (const model of Object.values(example.models)) model.base_url = server.url;
  Object.assign(example.synthetic, { jigsaw: 2, mirb_jigsaw: 2, correspondence: 2 });
  example.decontaminate.against = ["blink/"];
  writeFileSync(project.config, stringify(example));

  const report = await project.build();
  const sources = report.yield.source.map(({ name }) => name);
  expect(sources.filter((name) => !name.startsWith("synthetic_")).sort()).toEqual(SUB_DATASETS.slice(0, -1).sort());
  expect(sources.filter((name) => name.startsWith("synthetic_"))).toHaveLength(3);
  expect(report.dropped.contaminated).toBe(1);
  expect(report.tiers.audited).toBeGreaterThan(15);
  expect(new Set(server.requests.map(({ tier }) => tier))).toEqual(new Set(["flex"]));
  expect(report.spend_usd).toBeCloseTo(server.ledgerUsd, 8);
});
