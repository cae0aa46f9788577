import { readItem } from "../backends/update.ts";
import { getOrAdd } from "../get-or-add.ts";
import { LEDGER_KEY, type Ledger } from "../models/ledger.ts";
import type { Model } from "../models/model.ts";
import type { Purse } from "../models/purse.ts";
import { BATCH_PREFIX, type Batch, BatchDelayedError, QUEUE_IS_FULL } from "./batch.ts";
import { collectBatch } from "./batch-collect.ts";
import { submitBatches } from "./batch-submit.ts";
import { type Answer, type Ask, type Call, callLoader, finalAnswer, isOwnTrace, modelFor } from "./calls.ts";
import type { Job } from "./job.ts";
import { callLive, pauseFor, type Unanswered } from "./live-call.ts";
import { stageOf } from "./roles.ts";
import type { BatchDelay } from "./task.ts";
import { watchReplies } from "./usable-replies.ts";
import { authorOf } from "./verify-sample.ts";

/** Answers one worker's asks: from the state where it can, else by a live call or a batch, if its stage makes them. */
export class ShardAsker {
  /** What stood in the way of some call. */
  obstacle: Exclude<Unanswered, { by: "stopped" }> | undefined;
  awaitsBatch = false;
  batchDelay: BatchDelay | undefined;
  readonly #job: Job;
  readonly #purse: Purse;
  readonly #load: (key: string) => Promise<Call | undefined>;
  readonly #watch: (ask: Ask, answer: Answer) => void;
  readonly #batches = new Map<string, Promise<boolean>>();
  readonly #toSubmit = new Map<Model, Ask[]>();

  constructor(job: Job, purse: Purse) {
    this.#job = job;
    this.#purse = purse;
    this.#load = callLoader(job.backend.state);
    this.#watch = watchReplies(job.run);
  }

  readonly answer = async (ask: Ask): Promise<Answer | undefined> => {
    const { run, stage, backend } = this.#job;
    const mayCall = !run.partial && !ask.recordedOnly && stageOf(ask.role) === stage;
    let call = await this.#load(ask.key);
    if (call?.batch && mayCall) {
      const running = await this.#collect(call.batch);
      if (!call.reply) {
        call = await readItem<Call>(backend.state, ask.key);
        if (call?.reply) this.#inspect(ask, call as Answer);
        else if (running) return undefined;
      }
    }
    const recorded = finalAnswer(run, ask, call);
    if (recorded || !mayCall) return recorded && this.#independent(ask, recorded);

    const model = modelFor(run, ask, call);
    const toModel = { ...ask, model };
    if (model.tier === "batch") {
      getOrAdd(this.#toSubmit, model, () => []).push(toModel);
      return undefined;
    }
    const answer = await callLive(this.#job, this.#purse, toModel, call, (fresh) => this.#inspect(toModel, fresh));
    if ("reply" in answer) return answer;
    if (answer.by !== "stopped" && this.obstacle?.by !== "budget") this.obstacle = answer;
    return undefined;
  };

  /** Sends off the asks that were put by for a batch. */
  async submit(): Promise<void> {
    for (const [model, all] of this.#toSubmit) {
      // A queue that stays full may be smaller than one whole shard.
      const asks = all.slice(0, Math.ceil(all.length / 2 ** Math.min(this.#job.batchDelays >> 1, 4)));
      const submitted = await submitBatches(this.#job, this.#purse, model, asks).catch((error) => this.#delayed(error));
      if (submitted !== 0) this.awaitsBatch = true;
      if (submitted !== true && submitted < asks.length) this.obstacle = { by: "budget" };
    }
  }

  /** Bills and clears away batches that have ended, but whose samples have left the sources. */
  async collectStrays(): Promise<void> {
    const { grants = {} } = (await readItem<Ledger>(this.#job.backend.state, LEDGER_KEY)) ?? {};
    for (const key of Object.keys(grants).filter((id) => id.startsWith(BATCH_PREFIX))) {
      // No sample here waits on it, so its troubles must not stop the run. Its money stays set aside.
      if ((await readItem<Batch>(this.#job.backend.state, key))?.run === this.#job.run.id) continue;
      await collectBatch(this.#job, key.slice(BATCH_PREFIX.length)).catch(() => {});
    }
  }

  /** Throws to pause the run if a fresh reply shows that more of them would be wasted or mispriced. */
  #inspect(ask: Ask, fresh: Answer): void {
    this.#job.report.movedAt = Date.now();
    this.#watch(ask, this.#independent(ask, fresh));
    const author = authorOf(fresh);
    if (author === fresh.model || this.#job.run.config.models[ask.model.alias]?.price) return;
    const mend = `Write \`model: ${author}\` and \`deployment: ${ask.model.deployment ?? fresh.model}\``;
    throw pauseFor(ask.model, `the server answered as ${author}, which has another price. ${mend}`);
  }

  #collect(id: string): Promise<boolean> {
    const known = this.#batches.get(id);
    if (known) return known;
    const running = collectBatch(this.#job, id).catch((error) => this.#delayed(error));
    this.#batches.set(id, running);
    return running.then((yes) => {
      this.awaitsBatch ||= yes;
      return yes;
    });
  }

  #delayed(error: unknown): true {
    if (!(error instanceof BatchDelayedError)) throw error;
    this.batchDelay = { message: error.message, queueIsFull: QUEUE_IS_FULL.test(error.message) };
    return true;
  }

  /** Two names in the config may be one model, which only the server's reply gives away. */
  #independent(ask: Ask, answer: Answer): Answer {
    if (!isOwnTrace(ask, answer)) return answer;
    const cause = `the server answered as ${answer.reply.servedBy}, the model that wrote the trace, which may not check itself`;
    throw pauseFor(ask.model, `${cause}. Give this role another model`);
  }
}
