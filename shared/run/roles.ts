import type { Stage } from "../backends/store.ts";
import { sameModel } from "../config/model-identity.ts";
import { inputTokens, usdFor, worstCaseUsd } from "../models/cost.ts";
import type { Model } from "../models/model.ts";
import type { Role } from "../models/spend.ts";
import type { Sample, Verified } from "../sample/sample.ts";
import { draw } from "../seeded.ts";
import { sum } from "../sum.ts";
import { auditPrompt, judgePrompt, type Prompt, teacherPrompt } from "../teaching/prompts.ts";
import type { Run } from "./run.ts";

export function stageOf(role: Role): Stage {
  return role === "teacher" ? "teach" : "audit";
}

/** The teachers' aliases. A teacher's place in this list is its lane. */
export function lanesOf(run: Run): string[] {
  return Object.keys(run.config.teachers).sort();
}

/** By seed and weight. The sample's key holds no gold, so neither does the choice. */
export function teacherOf(run: Run, sample: Sample): Model {
  const { teachers, seed } = run.config;
  const lanes = lanesOf(run);
  let left = draw(seed, "teacher", sample.key) * sum(Object.values(teachers));
  const alias = lanes.find((lane) => {
    left -= teachers[lane] ?? 0;
    return left < 0;
  });
  return run.models[alias ?? lanes[0] ?? ""] as Model;
}

/** An auditor or second teacher that is not the model known by `teacherNames`, if the config has one. */
export function checkerOf(
  run: Run,
  role: "auditors" | "second_teachers",
  sample: Sample,
  teacherNames: readonly (string | undefined)[],
): Model | undefined {
  const others = run.config[role]
    .map((alias) => run.models[alias] as Model)
    .filter((model) => !sameModel([model.model], teacherNames));
  return others[Math.floor(draw(run.config.seed, role, sample.key) * others.length)];
}

/** The usual lengths of a trace's parts. */
const TYPICAL_WORDS = { line: 35, step: 40 };
const words = (count: number): string => "some word ".repeat(count / 2);

export type FollowUp = { role: Role; model: Model; prompt: Prompt };

/** The calls that would follow a right answer, on a stand-in trace of the usual length. */
export function followUps(run: Run, sample: Sample, teacher: Model): FollowUp[] {
  const step = words(TYPICAL_WORDS.step);
  const perceive = sample.images.map(() => words(TYPICAL_WORDS.line));
  const trace = { understand: step, perceive, connect: step, conclude: step };
  const verified: Verified = { ...sample, trace, teacherModel: teacher.model, teacherAnswer: "", teacherAttempts: 1 };
  const open = sample.gold.kind === "text";
  const judge = open && run.models[run.config.judge ?? ""];
  const auditor = checkerOf(run, "auditors", sample, [teacher.model]);
  const second = !open && checkerOf(run, "second_teachers", sample, [teacher.model]);
  const calls: FollowUp[] = [];
  if (judge) calls.push({ role: "judge", model: judge, prompt: judgePrompt(verified) });
  if (auditor) calls.push({ role: "auditor", model: auditor, prompt: auditPrompt(sample.images, perceive) });
  if (second) calls.push({ role: "second_teacher", model: second, prompt: teacherPrompt(sample) });
  return calls;
}

/** A generous reply, hidden reasoning included. Too much only delays a sample; too little leaves one unfinished. */
const EARMARKED_OUTPUT_TOKENS = 1500;

/** What to keep back, when a sample is started, so that it can be finished. */
export function followUpCost(run: Run, sample: Sample): { followUpUsd: number; followUpWorstUsd: number } {
  const calls = followUps(run, sample, teacherOf(run, sample));
  const expected = calls.map(({ model, prompt }) =>
    usdFor(model, {
      input: inputTokens(model, prompt),
      output: Math.min(model.max_output_tokens, EARMARKED_OUTPUT_TOKENS),
    }),
  );
  return {
    followUpUsd: sum(expected),
    followUpWorstUsd: Math.max(0, ...calls.map(({ model, prompt }) => worstCaseUsd(model, prompt))),
  };
}
