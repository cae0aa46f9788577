import type { OpenAI } from "openai";
import { readItem, updateItem, updaterOf } from "../backends/update.ts";
import { httpFailure } from "../models/failure.ts";
import { type Account, accountOf, addAccount, changeLedger, closeGrant } from "../models/ledger.ts";
import { type BilledReply, readCompletion } from "../models/reply.ts";
import { allEnded } from "../wait.ts";
import { type Batch, BatchDelayedError, batchKey, QUEUE_IS_FULL, withProvider } from "./batch.ts";
import { type Call, saveAnswer } from "./calls.ts";
import type { Job } from "./job.ts";
import { pauseFor } from "./live-call.ts";

const ENDED = new Set(["completed", "expired", "cancelled", "failed"]);
const CLOCK_SKEW_MS = 3600_000;

/** `unreadable`: some of what was billed may be missing from `replies`. */
type Results = { replies: Map<string, BilledReply>; unreadable: boolean; lastError?: string };

function unlessNotFound<T>(request: Promise<T>): Promise<T | undefined> {
  return request.catch((error) => (error.status === 404 ? undefined : Promise.reject(error)));
}

async function deleteFiles(api: OpenAI, files: readonly string[]): Promise<void> {
  for (const file of files) await unlessNotFound(api.files.delete(file));
}

async function findByFile(api: OpenAI, batch: Batch): Promise<OpenAI.Batch | undefined> {
  for await (const found of api.batches.list({ limit: 100 })) {
    if (found.input_file_id === batch.inputFile) return found;
    if (found.created_at * 1000 < batch.uploadedAt - CLOCK_SKEW_MS) break;
  }
  return undefined;
}

/** Undefined if the provider has no such batch. With its file deleted, a request still on its way cannot create it. */
async function lookUp(job: Job, api: OpenAI, batch: Batch): Promise<OpenAI.Batch | undefined> {
  const { providerId, model } = batch;
  const find = (): Promise<OpenAI.Batch | undefined> => unlessNotFound(findByFile(api, batch));
  if (!providerId) return (await find()) ?? deleteFiles(api, [batch.inputFile]).then(find);
  const found = await unlessNotFound(api.batches.retrieve(providerId));
  if (found || job.run.models[model.alias]?.tier !== "batch") return found;
  const waysOut = "Use a key of the project that submitted it, or run once on another tier to write it off";
  throw pauseFor(model, `the provider does not know the batch ${providerId}. ${waysOut}`);
}

/** Lines come in any order, so each is filed under its id. */
function readResults(batch: Batch, text: string): Results {
  const results: Results = { replies: new Map(), unreadable: false };
  for (const line of text.split("\n").filter((row) => row.trim())) {
    try {
      const { custom_id: id, response, error } = JSON.parse(line);
      const key = id.replace("-", "/");
      const billed = response?.status_code === 200 && readCompletion(batch.model, response.body);
      const failure = httpFailure(response?.status_code ?? 500, response?.body?.error ?? error);
      if (billed) results.replies.set(key, billed);
      else if (failure.kind === "reply") results.replies.set(key, { reply: failure.reply, usd: 0 });
      else if (response?.status_code === 200) results.unreadable = true;
      else results.lastError = "message" in failure ? failure.message : "HTTP 429";
    } catch {
      results.unreadable = true;
    }
  }
  return results;
}

/** The bill goes in first and once. Replies follow, and a crash among them only means reading the file again. */
async function storeResults(job: Job, id: string, batch: Batch, { replies, unreadable }: Results): Promise<void> {
  const { state } = job.backend;
  const bill: Account = { lines: [], unconfirmedUsd: 0 };
  for (const { key, role, worstUsd } of batch.calls) {
    const billed = replies.get(key);
    if (billed) addAccount(bill, accountOf(role, batch.model.model, billed, worstUsd));
    else if (unreadable) bill.unconfirmedUsd += worstUsd;
  }
  await changeLedger(state, (ledger) => closeGrant(ledger, batchKey(id), bill));
  const stored = await state.get<Call>(batch.calls.map(({ key }) => key));
  await allEnded(
    batch.calls.map(async ({ key }, index) => {
      const call = stored[index]?.value;
      const reply = replies.get(key)?.reply;
      if (!call || !reply) return;
      await saveAnswer(
        updaterOf(state, key),
        { ...call, attempts: call.attempts + 1, reply },
        (now) => now?.reply !== undefined,
      );
      job.report.movedAt = Date.now();
    }),
  );
}

/** Takes in a batch's replies if it has ended. True while it has not. What it did not answer is free to ask again. */
export async function collectBatch(job: Job, id: string): Promise<boolean> {
  const { state } = job.backend;
  const batch = await readItem<Batch>(state, batchKey(id));
  if (!batch || batch.step === "closed") return false;
  const { model } = batch;
  const save = (change: Partial<Batch>): Promise<unknown> =>
    updateItem<Batch>(state, batchKey(id), (stored = batch) =>
      stored.step === "closed" ? undefined : { ...stored, ...change },
    );
  let { files = [] } = batch;
  let fault: string | undefined;
  if (batch.step === "open") {
    const found = await withProvider(job, model, (api) => lookUp(job, api, batch));
    if (found && !batch.providerId) await save({ providerId: found.id });
    if (found && !ENDED.has(found.status)) return true;
    const outputs = [found?.output_file_id, found?.error_file_id].filter((file): file is string => Boolean(file));
    const texts = await withProvider(job, model, (api) =>
      Promise.all(outputs.map(async (file) => (await unlessNotFound(api.files.content(file)))?.text())),
    );
    const results = readResults(batch, texts.join("\n"));
    const lost = found ? texts.includes(undefined) : batch.providerId !== undefined;
    await storeResults(job, id, batch, { ...results, unreadable: results.unreadable || lost });
    files = [batch.inputFile, ...outputs];
    await save({ step: "read", files });
    if (found && !lost && found.status !== "expired" && results.replies.size === 0) {
      const [error] = found.errors?.data ?? [];
      fault = error ? `${error.code}: ${error.message}` : (results.lastError ?? found.status);
    }
  }
  await withProvider(job, model, (api) => deleteFiles(api, files));
  await save({ step: "closed", calls: [] });
  if (fault && QUEUE_IS_FULL.test(fault)) throw new BatchDelayedError(fault);
  if (fault) throw pauseFor(model, `a batch ended with no reply (${fault})`);
  return false;
}
