import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { cleanTurn } from "../../shared/cleaning/clean-turn.ts";
import { clean } from "../../shared/index.ts";
import { writeFiles } from "../helpers/archives.ts";
import { corpus } from "../helpers/corpus.ts";
import { readJsonl, scratch } from "../helpers/folders.ts";
import { jsonl, llavaRecord } from "../helpers/llava-cot.ts";
import { checkerPython, PYTHON_ENV } from "../helpers/python.ts";

const LOAD = `
import datasets, json, sys
rows = datasets.load_dataset(sys.argv[1], split="train", cache_dir=sys.argv[2])
def decoded(image):
    return image if image is None or isinstance(image, str) else list(image.convert("RGB").size)
print(json.dumps([{**row, "image": decoded(row["image"])} for row in rows]))`;

function loadWithDatasets(folder) {
  const printed = execFileSync(checkerPython(), ["-c", LOAD, folder, scratch()], { env: PYTHON_ENV, stdio: "pipe" });
  return JSON.parse(printed.toString());
}

it("keeps all of each real turn but its summary and tags", () => {
  const turns = readJsonl(corpus("llava-cot/tagged_turns.jsonl"));
  expect(turns).toHaveLength(4);
  for (const { text } of turns) {
    const inside = (tag) => text.split(`<${tag}>`)[1].split(`</${tag}>`)[0].trim();
    const expected = ["CAPTION", "REASONING", "CONCLUSION"].map(inside).join("\n\n");
    expect(cleanTurn(text)).toEqual({ text: expected, regular: true });
  }
});

it("cleans real records into a folder that datasets loads", async () => {
  const input = corpus("llava-cot/reconstructed_train.jsonl");
  const out = join(scratch(), "out");
  const [first, leaky, multiTurn] = readJsonl(input);
  await clean({ input, out });
  expect(readJsonl(join(out, "dropped.jsonl"))).toMatchObject([
    { uid: leaky.id, reason: "leak_phrase" },
    { uid: multiTurn.id, detail: "correct answer, given answer" },
  ]);
  expect(loadWithDatasets(out)).toMatchObject([{ id: first.id, image: first.image }]);

  await clean({ input, out, leakPhrases: [] });
  const rows = loadWithDatasets(out);
  expect(Object.keys(rows[0])).toEqual(["id", "image", "conversations"]);
  expect(rows[2].conversations).toEqual(
    multiTurn.conversations.map(({ from, value }) =>
      from === "human" ? { from: "user", value } : { from: "assistant", value: cleanTurn(value).text },
    ),
  );
});

it.each([500, 2])("embeds real pictures that datasets decodes, in files of %i MB", async (fileMb) => {
  const paths = ["photos", "exif", "pngsuite"].flatMap((folder) =>
    readdirSync(corpus(folder))
      .filter((name) => /\.(png|jpg)$/.test(name))
      .map((name) => `${folder}/${name}`),
  );
  const records = [...paths, null].map((image) => ({ ...llavaRecord(String(image)), image }));
  const folder = writeFiles(scratch(), { "train.jsonl": jsonl(records) });
  const out = join(folder, "out");
  const { files } = await clean({ input: join(folder, "train.jsonl"), out, images: [corpus()], fileMb });
  expect(readFileSync(join(out, "dropped.jsonl"), "utf8")).toBe("");
  expect(files.length > 1).toBe(fileMb === 2);
  const size = [expect.any(Number), expect.any(Number)];
  expect(loadWithDatasets(out)).toMatchObject(records.map(({ id, image }) => ({ id, image: image && size })));
});
