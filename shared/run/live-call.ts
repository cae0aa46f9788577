import { updaterOf } from "../backends/update.ts";
import { BUILTIN_MODEL } from "../config/schema.ts";
import { CrosscotError, PausedError } from "../errors.ts";
import type { Attempt } from "../models/client.ts";
import { inputTokens, worstCaseUsd } from "../models/cost.ts";
import { type Account, accountOf } from "../models/ledger.ts";
import { type Model, OPENAI_URL } from "../models/model.ts";
import { pictureFor } from "../models/picture-for.ts";
import type { Claim, Purse } from "../models/purse.ts";
import { type Picture, type RequestBody, requestBody } from "../models/request-body.ts";
import { wait } from "../wait.ts";
import { type Answer, type Ask, type Call, finalAnswer, newCall, saveAnswer } from "./calls.ts";
import { deploymentFor } from "./deployment.ts";
import type { Job } from "./job.ts";
import { followUpCost } from "./roles.ts";
import { haltRun } from "./session.ts";

const MAX_TRIES = 7;
const FIRST_BACKOFF_MS = 250;
/** This many calls given up on in a row mean that the fault is the server's, not a sample's. */
const MAX_GIVEN_UP = 8;

/** `stopped`: the worker may start no more calls. `server`: this one kept failing, and is left for the next run. */
export type Unanswered = { by: "budget" } | { by: "stopped" } | { by: "server"; message: string };

function picturesFor(job: Job, ask: Ask): Promise<Picture[]> {
  return Promise.all(ask.prompt.images.map((image) => pictureFor(ask.model, job.run.roots, image)));
}

export async function bodyFor(job: Job, ask: Ask): Promise<RequestBody> {
  return requestBody(ask.model, ask.prompt.text, await picturesFor(job, ask));
}

export function claimFor(job: Job, ask: Ask): Claim {
  const usd = worstCaseUsd(ask.model, ask.prompt) + deploymentFor(job, ask.model).overrunUsd;
  return {
    usd,
    starts: ask.role === "teacher" ? { sample: ask.sample.key, ...followUpCost(job.run, ask.sample) } : undefined,
  };
}

export function pauseFor(model: Model, cause: string): PausedError {
  return new PausedError(`models.${model.alias}: ${cause}. Nothing was dropped, and the same command resumes.`);
}

async function send(job: Job, ask: Ask): Promise<Attempt> {
  const { model } = ask;
  if (model.model === BUILTIN_MODEL) {
    const { solve } = await import("../solver/solve.ts");
    const text = await solve({
      text: ask.prompt.text,
      images: (await picturesFor(job, ask)).map(({ bytes }) => bytes),
    });
    return { result: { kind: "completion", reply: { text, end: "stop" }, usd: 0 } };
  }
  const client = await deploymentFor(job, model).clientFor(model);
  return client.chat(model, () => bodyFor(job, ask), job.deadline);
}

/** A call that may have reached the model, but whose cost nobody saw, counts at its worst case. */
function costOf(ask: Ask, claim: Claim, { result }: Attempt): Account | undefined {
  if (result.kind === "completion") return accountOf(ask.role, ask.model.model, result, claim.usd);
  return result.kind === "transient" && result.reached === "model"
    ? { lines: [], unconfirmedUsd: claim.usd }
    : undefined;
}

/**
 * Waits its turn, reserves, and sends one request. Money is held only from then, since what a crashed worker holds is
 * lost to the budget. `note` runs last before sending, and may call it off.
 */
async function attempt(job: Job, purse: Purse, ask: Ask, note: () => Promise<boolean>): Promise<Attempt | Unanswered> {
  const deployment = deploymentFor(job, ask.model);
  await deployment.pacer.turn(inputTokens(ask.model, ask.prompt) + ask.model.max_output_tokens, job.signal);
  if (job.signal.aborted) return { by: "stopped" };
  const claim = claimFor(job, ask);
  if (!(await purse.reserve(claim, job.signal))) {
    const by = job.signal.aborted ? "stopped" : "budget";
    job.stop();
    return { by };
  }
  let cost: Account | undefined;
  try {
    if (job.signal.aborted || !(await note())) return { by: "stopped" };
    const made = await send(job, ask);
    cost = costOf(ask, claim, made);
    deployment.overrunUsd = Math.max(
      deployment.overrunUsd,
      (cost?.lines[0]?.usd ?? 0) - worstCaseUsd(ask.model, ask.prompt),
    );
    return made;
  } finally {
    purse.release(claim, cost);
  }
}

async function askUntilAnswered(
  job: Job,
  purse: Purse,
  ask: Ask,
  before: Call | undefined,
): Promise<Answer | Unanswered> {
  const { run, backend } = job;
  const deployment = deploymentFor(job, ask.model);
  const isSettled = (stored: Call | undefined): boolean => finalAnswer(run, ask, stored) !== undefined;
  const update = updaterOf<Call>(backend.state, ask.key, before === undefined);
  let attempts = before && before.model !== BUILTIN_MODEL ? before.attempts : 0;
  let noted = attempts;
  /** The count goes into the state before the request goes out, so that a crash cannot hide an attempt. */
  const note = async (count: number): Promise<boolean> => {
    if (count === noted || ask.model.model === BUILTIN_MODEL) return true;
    const call = newCall(run, ask.model, count);
    noted = count;
    return !isSettled(await update((stored) => (isSettled(stored) ? undefined : call)));
  };

  for (let failures = 0; ; ) {
    const made = await attempt(job, purse, ask, () => note(attempts + 1));
    if ("by" in made) return note(attempts).then(() => made);
    const { result, headers } = made;
    if (result.kind === "throttled") {
      await deployment.pacer.throttled(headers, result.retryAfterMs);
      continue;
    }
    if (result.kind === "fatal") job.stop();
    deployment.pacer.answered(headers);
    if (result.kind === "completion" || result.kind === "reply") {
      deployment.givenUp = 0;
      const answer = { ...newCall(run, ask.model, attempts + 1), reply: result.reply };
      return saveAnswer(update, answer, isSettled);
    }
    if (result.kind === "transient" && result.reached !== "nobody") attempts++;
    if (result.kind === "transient" && ++failures < MAX_TRIES) {
      await wait(
        result.retryAfterMs ?? FIRST_BACKOFF_MS * 2 ** (failures - 1) * (0.75 + Math.random() / 2),
        job.signal,
      );
      continue;
    }
    await note(attempts);
    if (result.kind === "fatal") throw pauseFor(ask.model, result.message);
    if (result.kind === "transient" && result.reached === "nobody") {
      throw pauseFor(ask.model, `no server answers at ${ask.model.base_url ?? OPENAI_URL} (${result.message})`);
    }
    const advice = /timed out|context size/i.test(result.message) ? ". If it is overloaded, lower concurrency" : "";
    const what = result.kind === "invalid" ? "refused a request" : `failed ${MAX_TRIES} times on a request`;
    const pause = pauseFor(ask.model, `the server ${what} for ${ask.sample.uid} (${result.message})${advice}`);
    if (++deployment.givenUp >= MAX_GIVEN_UP) throw pause;
    return { by: "server", message: pause.message };
  }
}

/** Asks a model now, and stores its reply. `then` sees it before the next call is let through, and may throw. */
export function callLive(
  job: Job,
  purse: Purse,
  ask: Ask,
  before: Call | undefined,
  then: (answer: Answer) => void,
): Promise<Answer | Unanswered> {
  const base64Bytes = ask.prompt.images.reduce((sum, image) => sum + (image.bytes * 4) / 3, 0);
  return deploymentFor(job, ask.model).gate.run(Math.ceil(base64Bytes), async () => {
    try {
      const answer = await askUntilAnswered(job, purse, ask, before);
      if ("reply" in answer) then(answer);
      return answer;
    } catch (error) {
      job.stop();
      // Other shards share the gate, and would spend through it while this one winds down. A failed write is made
      // again when the turn ends.
      if (error instanceof CrosscotError) await haltRun(job, error).catch(() => {});
      throw error;
    }
  });
}
