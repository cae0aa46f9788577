import type { State } from "../backends/store.ts";
import type { Update } from "../backends/update.ts";
import { coalesce } from "../coalesce.ts";
import { traitsOf } from "../config/model-catalog.ts";
import { sameModel } from "../config/model-identity.ts";
import { BUILTIN_MODEL } from "../config/schema.ts";
import { deploymentOf, type Model } from "../models/model.ts";
import type { Reply } from "../models/reply.ts";
import type { Role } from "../models/spend.ts";
import type { Sample } from "../sample/sample.ts";
import { digest } from "../seeded.ts";
import type { Prompt } from "../teaching/prompts.ts";
import { wait } from "../wait.ts";
import type { Run } from "./run.ts";

/** One thing to ask a model about one sample. */
export type Ask = {
  role: Role;
  sample: Sample;
  /** Where its reply is stored. Two asks with one key are one ask, whatever their models. */
  key: string;
  prompt: Prompt;
  model: Model;
  /** Names of the model that wrote the trace, which this one must not turn out to be. */
  unlike?: readonly (string | undefined)[];
  /** The config has no model for it, so only a reply from an earlier run will do. */
  recordedOnly?: boolean;
  /** Whether a reply got as far as an answer. */
  isAnswer(text: string): boolean;
};

/** The stored record of an ask. */
export type Call = {
  model: string;
  /** Requests that may have reached the model, counted before each is sent. */
  attempts: number;
  maxOutputTokens: number;
  /** A digest of where and how it was asked. */
  setup: string;
  /** The batch that it was last put in. */
  batch?: string;
  reply?: Reply;
};

export type Answer = Call & { reply: Reply };

/** The first part of every call's key. */
export const CALL_PREFIX = "call/";

/** A teacher is asked once a sample. Any other role is asked once for each thing that it is shown. */
export function callKey(role: Role, sample: Sample, prompt: Prompt): string {
  const shown = role === "judge" || role === "auditor" ? prompt.text : "";
  // A sample's calls sort together, and so share the pages of a store's index.
  return CALL_PREFIX + sample.key.slice(0, 8) + digest(role, sample.key, shown);
}

/**
 * The built-in teacher and a server of the user's own can change with no change to the config (a new version, a
 * larger context), so for them each run is a new setup.
 */
function setupOf(run: Run, model: Model): string {
  const server = traitsOf(model.model).known ? "" : run.id;
  return digest(deploymentOf(model), model.max_output_tokens, model.detail, server).slice(0, 8);
}

export function newCall(run: Run, model: Model, attempts: number): Call {
  return { model: model.model, attempts, maxOutputTokens: model.max_output_tokens, setup: setupOf(run, model) };
}

/** A question whose reply nobody saw goes back to the teacher that had it, if that is still a teacher. */
export function modelFor(run: Run, ask: Ask, call: Call | undefined): Model {
  if (ask.role !== "teacher" || !call || call.model === ask.model.model || call.model === BUILTIN_MODEL)
    return ask.model;
  const teachers = Object.keys(run.config.teachers).map((alias) => run.models[alias]);
  return teachers.find((teacher) => teacher?.model === call.model) ?? ask.model;
}

export function isOwnTrace(ask: Ask, answer: Answer): boolean {
  return sameModel([answer.model, answer.reply.servedBy], ask.unlike ?? []);
}

/** The first recorded reply is final, but for these cases, in which no model has given an answer that counts. */
export function finalAnswer(run: Run, ask: Ask, call: Call | undefined): Answer | undefined {
  if (!call?.reply) return undefined;
  const answer = call as Answer;
  const { end, text } = call.reply;
  const model = modelFor(run, ask, call);
  if (ask.recordedOnly) return isOwnTrace(ask, answer) ? undefined : answer;
  if (call.model === BUILTIN_MODEL || end === "rejected" || isOwnTrace(ask, answer)) {
    return call.setup === setupOf(run, model) ? answer : undefined;
  }
  const hasMoreRoom = model.model === call.model && model.max_output_tokens > call.maxOutputTokens;
  return end === "length" && hasMoreRoom && !ask.isAnswer(text) ? undefined : answer;
}

const SAVE_TRIES = 8;

/**
 * Stores a reply unless `isSettled` finds that another worker's came first, and returns the one that stands.
 * It has been paid for, so a store that is struggling gets several tries.
 */
export async function saveAnswer(
  update: Update<Call>,
  answer: Answer,
  isSettled: (stored: Call | undefined) => boolean,
): Promise<Answer> {
  for (let tries = 1; ; tries++) {
    try {
      return (await update((stored) => (isSettled(stored) ? undefined : answer))) as Answer;
    } catch (error) {
      if (tries === SAVE_TRIES) throw error;
      await wait(25 * 2 ** tries);
    }
  }
}

/** Reads the calls that many samples ask for at once in one request. */
export function callLoader(state: State): (key: string) => Promise<Call | undefined> {
  return coalesce(async (keys: string[]) => (await state.get<Call>(keys)).map((item) => item?.value));
}
