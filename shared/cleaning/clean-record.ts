import { type JsonRecord, readJsonRecords } from "../files/json-records.ts";
import type { Columns } from "../files/parquet-write.ts";
import type { Rejection } from "../sample/drop.ts";
import { SPEAKERS, type Speaker } from "../sources/conversation.ts";
import { findLeaks } from "../teaching/leaks.ts";
import type { CleanJob } from "./clean-job.ts";
import { cleanTurn } from "./clean-turn.ts";

export type Turn = { from: Speaker; value: string };

/** `image` is a path, an embedded picture, or null for a record that has none. */
export type CleanedRow = {
  id: string;
  image: string | { bytes: Uint8Array; path: string } | null;
  conversations: Turn[];
};

export type Kept = { row: number; cleaned: CleanedRow; regular: boolean };

/** `phrases` are the leak phrases that it holds, and `missing` the picture that was not found. */
export type Removed = Rejection & { uid: string; row: number; phrases?: string[]; missing?: string };

export function cleanedColumns(image: "image" | "string"): Columns {
  return { id: "string", image, conversations: { list: { struct: { from: "string", value: "string" } } } };
}

/** The text half of the recipe, for one record. */
export function cleanRecord(record: JsonRecord, job: Pick<CleanJob, "source" | "leakPhrases">): Kept | Removed {
  const { row } = record;
  const fields = fieldsOf("value" in record ? record.value : undefined);
  const givenId = fields.id ?? `${job.source}:${row}`;
  const hasUsableId = typeof givenId === "string" || Number.isSafeInteger(givenId);
  const uid = hasUsableId ? String(givenId) : `${job.source}:${row}`;
  const malformed = (cause: string): Removed => ({
    uid,
    row,
    reason: "malformed_row",
    detail: `${job.source}:${row}: ${cause}`,
  });
  if ("problem" in record) return malformed(record.problem);
  if (!hasUsableId) return malformed("`id` is neither text nor a whole number of up to 15 digits");

  const paths = [fields.image ?? fields.images ?? []].flat();
  const [image = null] = paths;
  if (paths.length > 1) return malformed(`it has ${paths.length} images, where this recipe keeps one`);
  if (image !== null && typeof image !== "string") return malformed("`image` is not a path");

  const turns = fields.conversations ?? fields.messages;
  if (!Array.isArray(turns)) return malformed("it has no `conversations` list");
  const conversations: Turn[] = [];
  let regular = true;
  for (const [index, turn] of turns.entries()) {
    const { role, content, from: speaker = role, value = content } = fieldsOf(turn);
    const from = typeof speaker === "string" ? SPEAKERS.get(speaker.toLowerCase()) : undefined;
    if (!from) return malformed(`turn ${index + 1} is from none of ${[...SPEAKERS.keys()].join(", ")}`);
    if (typeof value !== "string") return malformed(`turn ${index + 1} has no text`);
    if (from !== "assistant") {
      conversations.push({ from, value });
      continue;
    }
    const cleaned = cleanTurn(value);
    if (cleaned.text === "") return malformed(`turn ${index + 1} is empty without its summary and tags`);
    regular &&= cleaned.regular;
    conversations.push({ from, value: cleaned.text });
  }

  const answers = conversations.filter(({ from }) => from === "assistant");
  if (answers.length === 0) return malformed("it has no assistant turn");
  const phrases = [...new Set(answers.flatMap(({ value }) => findLeaks(value, job.leakPhrases)))];
  if (phrases.length > 0) return { uid, row, reason: "leak_phrase", detail: phrases.join(", "), phrases };
  return { row, cleaned: { id: uid, image: image || null, conversations }, regular };
}

function fieldsOf(value: unknown): Record<string, unknown> {
  return typeof value === "object" && value !== null ? (value as Record<string, unknown>) : {};
}

/** The paths that the job reads from its image roots, in order. One that several rows share comes once for each. */
export async function* referencedImages(job: CleanJob): AsyncGenerator<string> {
  if (job.images.length === 0) return;
  for await (const record of readJsonRecords(job.input)) {
    const outcome = cleanRecord(record, job);
    if ("cleaned" in outcome && typeof outcome.cleaned.image === "string") yield outcome.cleaned.image;
  }
}
