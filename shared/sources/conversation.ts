import type { Rejection } from "../sample/drop.ts";
import { quoted } from "../teaching/plain-text.ts";
import { visibleText } from "../teaching/reply.ts";
import { fieldsOf, firstOf, isObject, malformed, scalarText } from "./fields.ts";

/** One question and its answer, as the source wrote them. */
export type Turn = { question: string; gold: unknown };

export type Speaker = "user" | "assistant" | "system";

/** By the names that datasets give them, in lower case. */
export const SPEAKERS: ReadonlyMap<string, Speaker> = new Map([
  ["human", "user"],
  ["user", "user"],
  ["gpt", "assistant"],
  ["assistant", "assistant"],
  ["system", "system"],
]);

/** Reads LLaVA's `from` and `value`, or `role` and `content`. `pictures` are those that content blocks name. */
export function readConversation(stored: unknown): { turns: Turn[]; pictures: unknown[] } | Rejection {
  const value = isObject(stored) ? fromColumns(stored) : stored;
  if (!Array.isArray(value)) return malformed("its conversation is no list");
  const turns: Turn[] = [];
  const pictures: unknown[] = [];
  let expected = "user";
  for (const [index, message] of value.entries()) {
    const fields = fieldsOf(message);
    const speaker = scalarText(firstOf(fields, ["from", "role"])) ?? "";
    const role = SPEAKERS.get(speaker.toLowerCase());
    if (!role) return malformed(`message ${index + 1} has the unknown role ${quoted(speaker)}`);
    if (role === "system") continue;
    const content = firstOf(fields, ["value", "content"]);
    const text = Array.isArray(content) ? joinBlocks(content, pictures) : (scalarText(content) ?? "");
    const turn = turns.at(-1);
    if (role === "assistant" && (!turn || (turns.length === 1 && holdsThePictures(text, turn)))) {
      return { reason: "swapped_roles", detail: "the assistant asks and the user answers" };
    }
    if (role !== expected) return malformed(`messages ${index} and ${index + 1} are both the ${role}'s`);
    if (turn && role === "assistant") turn.gold = finalAnswer(text);
    else turns.push({ question: text, gold: undefined });
    expected = role === "user" ? "assistant" : "user";
  }
  return turns.length > 0 ? { turns, pictures } : malformed("its conversation is empty");
}

/** `datasets` stores a Sequence of messages as one list a field. */
function fromColumns(stored: Record<string, unknown>): unknown[] | undefined {
  const columns = Object.values(stored);
  if (!columns.every(Array.isArray) || new Set(columns.map(({ length }) => length)).size !== 1) return undefined;
  const names = Object.keys(stored);
  return columns[0]?.map((_, at) => Object.fromEntries(names.map((name, place) => [name, columns[place]?.[at]])));
}

function holdsThePictures(answer: string, turn: Turn): boolean {
  return answer.includes("<image>") && !turn.question.includes("<image>");
}

function joinBlocks(blocks: unknown[], pictures: unknown[]): string {
  const texts = blocks.map((block) => {
    if (!isObject(block)) return scalarText(block) ?? "";
    if (block.type !== "image" && block.type !== "image_url") return scalarText(block.text) ?? "";
    const picture = block.image ?? block.image_url ?? block.url ?? block.path;
    if (picture != null) pictures.push(picture);
    return "<image>";
  });
  return texts.join("\n");
}

/** Where the assistant reasons first, its gold is in a closing tag, or is what follows its thinking. */
function finalAnswer(reply: string): string {
  const text = visibleText(reply).trim();
  return /<(answer|conclusion)>([^<]*)<\/\1>$/i.exec(text)?.[2]?.trim() ?? text;
}
