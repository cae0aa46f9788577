import type { CleanedRow } from "../cleaning/clean-record.ts";
import { cleanedColumns } from "../cleaning/clean-record.ts";
import type { CleanReport } from "../cleaning/clean-report.ts";
import { readCleaned } from "../cleaning/read-cleaned.ts";
import { UsageError } from "../errors.ts";
import { openImageRoot } from "../files/image-root.ts";
import { digest, digestBytes } from "../seeded.ts";
import type { Dataset, Example, Picture, Turn } from "./example.ts";

/**
 * User and assistant by turns, as every trainer wants them. Qwen's would take a system turn for the assistant's, so
 * it joins the question. The picture gets a placeholder of its own, so any that the source kept is taken out.
 */
function turnsOf({ conversations, image }: CleanedRow): Turn[] {
  const turns: Turn[] = [];
  for (const { from, value } of conversations) {
    const role = from === "assistant" ? from : "user";
    const text = role === "user" && image ? value.replace(/^\s*<image>\s*|\s*<image>\s*$/, "") : value;
    const last = turns.at(-1);
    if (last?.role === role) last.text += `\n\n${text}`;
    else turns.push({ role, text });
  }
  return turns.slice(0, turns.findLastIndex(({ role }) => role === "assistant") + 1);
}

function pictureOf(id: string, image: NonNullable<CleanedRow["image"]>, locations: readonly string[]): Picture {
  const path = typeof image === "string" ? image : image.path;
  const name = digest(path) + (/\.[a-z\d]{1,5}$/.exec(path.toLowerCase())?.[0] ?? "");
  if (typeof image !== "string") return { name, check: async () => {}, read: async () => image.bytes };
  const root = openImageRoot(locations);
  function found<T>(value: T | undefined): T {
    if (value) return value;
    throw new UsageError(
      `${id}: ${path} is not in ${locations.join(", ")}. "crosscot clean --images" drops such rows.`,
    );
  }
  return {
    name,
    check: async () => void found(await root.stat(path)),
    read: async () => found(await root.read(path)),
  };
}

/** What `crosscot clean` wrote. `images` are needed where it holds paths, and not the pictures. */
export function openCleaned(folder: string, report: CleanReport, images: readonly string[]): Dataset {
  const leftOut: Dataset["leftOut"] = {};
  async function* examples(): AsyncGenerator<Example> {
    let unusable = 0;
    for await (const row of readCleaned(folder)) {
      if (typeof row.image === "string" && images.length === 0) {
        throw new UsageError(`${folder} holds the paths of its pictures. Pass --images with their folder or archive.`);
      }
      const turns = turnsOf(row);
      if (turns[0]?.role !== "user") {
        leftOut["without a question before an answer"] = ++unusable;
        continue;
      }
      const pictures = row.image ? [pictureOf(row.id, row.image, images)] : [];
      yield {
        id: row.id,
        turns,
        pictures,
        links: () => Promise.all(pictures.map(async (picture) => digestBytes(await picture.read()))),
        row: ([image]) => ({ ...row, image }),
      };
    }
  }
  return {
    // LLaMA-Factory splits a list of dataset names at commas.
    name: `${report.source.replace(/\.\w+$/, "").replace(/[^\w.-]+/g, "_")}-cleaned`,
    seed: 1,
    columns: cleanedColumns("image"),
    examples,
    leftOut,
  };
}
