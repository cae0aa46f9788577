// CPU time and peak memory of exportStep and publish, report included. Each size runs in a process of its own.

import { linkSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { randomFrom } from "../shared/seeded.ts";
import { audited, dropped, NO_SPEND, putPicture, runIn, verified } from "../tests/helpers/outcomes.ts";
import { benchFolder, measureSync, printTable } from "./measure.ts";

const BLOCK = 200;
const FILES = 6000;
const WORDS = "red small left bench tree window shadow person near behind taller missing sky road same corner".split(
  " ",
);

/** Rows of three pictures and 900 characters of trace, from two sources. One in five is a wrong answer. */
function blockOf(index, picture) {
  const random = randomFrom(index);
  const text = () => Array.from({ length: 25 }, () => WORDS[Math.floor(random() * WORDS.length)]).join(" ");
  return Array.from({ length: BLOCK }, (_, offset) => {
    const number = index * BLOCK + offset;
    const images = [0, 1, 2].map((place) => ({ ...picture, path: `${(number * 3 + place) % FILES}.jpg` }));
    const trace = { understand: text(), perceive: images.map(text), connect: text(), conclude: text() };
    const gold = { kind: "option", index: Math.floor(random() * 4) };
    const row = verified(number, { images, trace, gold, ...audited("pass") });
    return number % 5 ? row : dropped(number, "wrong_answer", { question: row, teacherModel: "teacher-1" });
  });
}

async function exportBlocks(folder, samples) {
  const { exportStep } = await import("../shared/export/export-step.ts");
  const { publish } = await import("../shared/export/publish.ts");
  const readBlock = async (index) => JSON.parse(readFileSync(join(folder, `${index}.json`), "utf8"));
  const run = runIn(folder, { sources: ["a", "b"] });
  await exportStep(
    { run, folder: join(folder, "work"), blocks: samples / BLOCK, readBlock, spend: NO_SPEND },
    Infinity,
  );
  await publish(join(folder, "work"), join(folder, "out"));
}

if (process.argv[2] === "--export") {
  await exportBlocks(process.argv[3], Number(process.argv[4]));
} else {
  const { drawScene } = await import("../shared/synthetic/draw-scenes.ts");
  const rows = [];
  for (const samples of process.argv[2] ? process.argv.slice(2).map(Number) : [2000, 60_000, 600_000]) {
    const folder = benchFolder();
    const picture = await putPicture(folder, "a", "scene.jpg", await drawScene(1, 0));
    for (let file = 0; file < FILES; file++) linkSync(join(folder, "a/scene.jpg"), join(folder, `a/${file}.jpg`));
    for (let index = 0; index < samples / BLOCK; index++) {
      writeFileSync(join(folder, `${index}.json`), JSON.stringify(blockOf(index, picture)));
    }
    const { cpuS, peakMb } = measureSync([process.execPath, import.meta.filename, "--export", folder, `${samples}`]);
    const pageMb = statSync(join(folder, "out/report.html")).size / 1e6;
    rows.push([samples, Math.round(picture.bytes / 1000), cpuS.toFixed(1), peakMb.toFixed(0), pageMb.toFixed(1)]);
  }
  printTable(["Samples", "Picture KB", "CPU s", "Peak MB", "report.html MB"], rows);
}
