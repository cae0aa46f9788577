import { getOrAdd } from "../get-or-add.ts";
import { isRejection } from "../sample/drop.ts";
import type { Answer, Ask } from "./calls.ts";
import { pauseFor } from "./live-call.ts";
import type { Run } from "./run.ts";
import { gradeTeacher } from "./verify-sample.ts";

/** Fewer replies than this say little about a model. */
const MIN_REPLIES = 20;

const ADVICE: Record<string, string> = {
  cut_off: "Raise max_output_tokens (on a server of your own, its context too), and they are asked again",
  refused: "Check that the model takes these pictures and questions",
};

/** What was wrong with a reply's form. A wrong answer is a usable reply. */
function faultOf(run: Run, ask: Ask, answer: Answer): { reason: string; detail: string } | undefined {
  const { text, end } = answer.reply;
  if (ask.role === "teacher") {
    const graded = gradeTeacher(run, ask.sample, answer);
    return isRejection(graded) && graded.reason !== "wrong_answer" ? graded : undefined;
  }
  if (ask.isAnswer(text)) return undefined;
  return {
    reason: end === "length" ? "cut_off" : end === "stop" ? "unreadable" : "refused",
    detail: text.slice(0, 200),
  };
}

/** Watches one worker's fresh replies, and throws to pause the run when a model's are mostly money thrown away. */
export function watchReplies(run: Run): (ask: Ask, answer: Answer) => void {
  const counts = new Map<string, { replies: number; usable: number }>();
  return (ask, answer) => {
    const count = getOrAdd(counts, `${ask.role} ${ask.model.alias}`, () => ({ replies: 0, usable: 0 }));
    const fault = faultOf(run, ask, answer);
    count.replies++;
    if (!fault) count.usable++;
    if (!fault || count.replies < MIN_REPLIES || count.usable >= count.replies * run.config.min_usable_share) return;
    const advice = ADVICE[fault.reason] ?? "Use a model that can follow the format";
    const seen = `only ${count.usable} of ${count.replies} replies as ${ask.role.replace("_", " ")} were usable`;
    const cause = `${seen} (the last: ${fault.reason}, ${fault.detail}). ${advice}, or set min_usable_share: 0 to go on`;
    throw pauseFor(ask.model, cause);
  };
}
