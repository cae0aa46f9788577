import { letterOf } from "../../shared/sample/question.ts";
import { corpus } from "./corpus.ts";
import { readJsonl } from "./folders.ts";

const PICTURES = ["the second image", "the third image"];
const BLINK_OPTIONS = {
  Jigsaw: PICTURES,
  Visual_Similarity: PICTURES,
  "Multi-view_Reasoning": ["left", "right"],
  Visual_Correspondence: ["Point A", "Point B", "Point C", "Point D"],
};

/** `letter` is BLINK's own machine extraction. Counting options are not in the file, so they come from the replies. */
export function blinkReplies() {
  const rows = readJsonl(corpus("model-outputs", "blink.jsonl"));
  const countingOptions = (id) => {
    const replies = rows.flatMap((row) => (row.id === id ? row.reply : [])).join("\n");
    return [..."ABCD"].map((letter) => new RegExp(`\\(${letter}\\) (\\d+)`).exec(replies)?.[1] ?? `unknown ${letter}`);
  };
  return rows.map(({ id, reply, extracted }) => ({
    options: BLINK_OPTIONS[id.replace(/^val_|_\d+$/g, "")] ?? countingOptions(id),
    reply,
    letter: extracted === "(Z)" ? undefined : extracted[1],
  }));
}

/** GPT-4o's replies, cut into the rationale and the last line, which was to be `Answer: LETTER`. */
export function mmmuReplies() {
  return readJsonl(corpus("model-outputs", "mmmu-pro.jsonl")).map(({ question, options, reply }) => {
    const lines = reply.trim().split("\n");
    const lastLine = lines.pop();
    const letter = /Answer\W*(?:text\W)?([A-J])\b/.exec(lastLine)?.[1];
    return { stem: question, options, rationale: lines.join("\n"), lastLine, letter };
  });
}

/** Answers made from real options, by kind, each with the letter that it means, if it means one. */
export function madeAnswers() {
  const questions = mmmuReplies().filter(
    ({ options }) =>
      new Set(options).size === options.length && options.every((option) => !/^\(?[a-z]\)?$/i.test(option)),
  );
  const each = (make) =>
    questions.flatMap(({ options }) => options.map((_, index) => ({ options, ...make(options, index) })));
  const next = (options, index) => options[(index + 1) % options.length];
  return {
    "An option's text": each((options, index) => ({ reply: options[index], letter: letterOf(index) })),
    "Its letter and text": each((options, index) => ({
      reply: `${letterOf(index)}. ${options[index]}`,
      letter: letterOf(index),
    })),
    "Its letter and another's text": each((options, index) => ({
      reply: `(${letterOf(index)}) ${next(options, index)}`,
    })),
  };
}
