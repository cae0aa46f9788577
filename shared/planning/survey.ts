import { getOrAdd } from "../get-or-add.ts";
import { inputTokens } from "../models/cost.ts";
import type { Model } from "../models/model.ts";
import type { Role } from "../models/spend.ts";
import { type Answer, type Call, finalAnswer } from "../run/calls.ts";
import { type FollowUp, followUps, teacherOf } from "../run/roles.ts";
import type { Run } from "../run/run.ts";
import { isWaiting, verifySample } from "../run/verify-sample.ts";
import { isRejection } from "../sample/drop.ts";
import type { Sample } from "../sample/sample.ts";
import { teacherPrompt } from "../teaching/prompts.ts";

/** A step that a sample must get past for a later call to be made: a teacher's answer, the judge, the audit. */
export type Hurdle = `teacher ${string}` | "judge" | "auditor";

/** Calls of one kind that are still to make, if their samples get past `hurdles`. */
export type Pending = {
  role: Role;
  model: Model;
  hurdles: Hurdle[];
  calls: number;
  images: number;
  inputTokens: number;
};

/** Recorded replies of one role and model. `reckoned` is what `inputTokens` would have guessed for them. */
export type Measured = { replies: number; input: number; reckoned: number; output: number };

/** What is left to ask, and what the recorded replies show. */
export type Survey = {
  finished: number;
  pending: Map<string, Pending>;
  measured: Map<string, Measured>;
  hurdles: Map<Hurdle, { tried: number; passed: number }>;
};

export function newSurvey(): Survey {
  return { finished: 0, pending: new Map(), measured: new Map(), hurdles: new Map() };
}

function hurdleOf({ role, model }: FollowUp): Hurdle | undefined {
  if (role === "teacher") return `teacher ${model.alias}`;
  return role === "judge" || role === "auditor" ? role : undefined;
}

function measure(
  survey: Survey,
  { role, model, prompt }: FollowUp,
  { model: author, reply: { tokens } }: Answer,
): void {
  if (!tokens || author !== model.model) return;
  const measured = getOrAdd(survey.measured, `${role} ${model.alias}`, () => ({
    replies: 0,
    input: 0,
    reckoned: 0,
    output: 0,
  }));
  measured.replies++;
  measured.input += tokens.input;
  measured.reckoned += inputTokens(model, prompt);
  measured.output += tokens.output;
}

/** Follows a sample through its recorded replies, and notes the calls from there on. */
export async function surveySample(
  survey: Survey,
  run: Run,
  sample: Sample,
  load: (key: string) => Promise<Call | undefined>,
): Promise<void> {
  const teacher = teacherOf(run, sample);
  const answers = new Map<Role, Answer>();
  const progress = await verifySample(run, sample, async (ask) => {
    const answer = finalAnswer(run, ask, await load(ask.key));
    if (answer) answers.set(ask.role, answer);
    return answer;
  });
  const chain: FollowUp[] = [
    { role: "teacher", model: teacher, prompt: teacherPrompt(sample) },
    ...followUps(run, sample, teacher),
  ];
  const ahead: Hurdle[] = [];
  survey.finished += Number(!isWaiting(progress));
  for (const call of chain) {
    const { role, model, prompt } = call;
    const answer = answers.get(role);
    const hurdle = hurdleOf(call);
    if (answer) measure(survey, call, answer);
    if (answer && hurdle) {
      const failedHere = isRejection(progress)
        ? role === [...answers.keys()].at(-1)
        : role === "auditor" && "audit" in progress && progress.audit?.result === "fail";
      const count = getOrAdd(survey.hurdles, hurdle, () => ({ tried: 0, passed: 0 }));
      count.tried++;
      count.passed += Number(!failedHere);
    }
    if (answer || !isWaiting(progress)) continue;
    const empty = { role, model, hurdles: [...ahead], calls: 0, images: 0, inputTokens: 0 };
    const pending = getOrAdd(survey.pending, JSON.stringify([role, model.alias, ahead]), () => empty);
    pending.calls++;
    pending.images += sample.images.length;
    pending.inputTokens += inputTokens(model, prompt);
    if (hurdle) ahead.push(hurdle);
  }
}
