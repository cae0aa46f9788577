import type { Stage, Versioned } from "../backends/store.ts";
import { type CrosscotError, PausedError } from "../errors.ts";
import { dollars } from "../figures.ts";
import { callsOf, readSpend } from "../models/ledger.ts";
import { THREADS } from "../threads.ts";
import { allEnded } from "../wait.ts";
import { LOCAL_CONCURRENCY } from "./deployment.ts";
import { type Move, newTask, nextMove } from "./next-move.ts";
import type { Session } from "./session.ts";
import { SHARD_SIZE } from "./shard-files.ts";
import { addTallies, emptyTally, type Tally, type Task, taskKey } from "./task.ts";

/** The controller's view of one phase's shards: a grid of lanes by blocks, opened in order. */
export type Window = {
  /** Blocks opened so far, in each lane. */
  opened: number[];
  active: { shard: string; lane: number }[];
  /** Lanes that open no second shard until the first has its teacher's replies. */
  piloted: boolean[];
  /** Shards finished, and their tallies. */
  done: number;
  doneTally: Tally;
  /** The same with the active shards' so far, and how many of those wait for a batch. */
  tally: Tally;
  awaitingBatch: number;
  /** Some worker has been told by a server to wait. */
  throttled: boolean;
};

export type Grid = { first: Stage; blocks: number; nameOf(block: number, lane: number): string };

type Slot = { shard: string; lane: number; stored: Versioned<Task> | undefined; move: Move };

/** Open shards in all, most of which can only be waiting for batches. */
const MAX_ACTIVE = 500;
/** A lane's shards that wait for a worker. A greater lead over the audits would end no run sooner, and slow each tick. */
const MAX_BACKLOG = 25;
const MAX_WAIT_MS = 60_000;

/** One lane for each entry of `piloted`. */
export function newWindow(piloted: boolean[]): Window {
  return {
    opened: piloted.map(() => 0),
    piloted,
    active: [],
    done: 0,
    doneTally: emptyTally(),
    tally: emptyTally(),
    awaitingBatch: 0,
    throttled: false,
  };
}

/** Lambdas are shared out among the lanes. In one process, each lane gets enough shards to keep its model full. */
function hasRoom(
  { backend, run }: Session,
  busy: { stage: Stage; lane: number }[],
  stage: Stage,
  lane: number,
): boolean {
  const inStage = busy.filter((worker) => worker.stage === stage);
  if (backend.workers) return inStage.length < backend.workers[stage];
  if (stage === "prepare") return inStage.length < Math.max(2, THREADS / 4);
  const concurrency = Math.max(...Object.values(run.models).map((model) => model.concurrency ?? LOCAL_CONCURRENCY));
  return inStage.filter((worker) => worker.lane === lane).length < Math.ceil(concurrency / SHARD_SIZE) + 2;
}

async function send({ backend, run }: Session, { shard, stored, move }: Slot): Promise<void> {
  if (move.kind !== "send") return;
  const { stage } = move;
  const now = Date.now();
  const task: Task = {
    ...move.task,
    stage,
    status: "sent",
    at: now,
    sentAt: now,
    leftover: undefined,
    error: undefined,
  };
  // A write that fails means that the task has just changed, and the next tick will see how.
  if (!(await backend.state.put(taskKey(shard), task, stored?.version ?? 0))) return;
  await backend.send({ dataset: run.config.name, run: run.id, shard, stage, ticket: task.ticket });
}

async function survey(session: Session, grid: Grid, shards: Window["active"]): Promise<Slot[]> {
  const { backend, run } = session;
  const items = await backend.state.get<Task>(shards.map(({ shard }) => taskKey(shard)));
  const now = Date.now();
  return shards.map((active, index) => {
    const stored = items[index];
    const task = stored?.value.run === run.id ? stored.value : newTask(run.id, grid.first, now);
    return {
      ...active,
      stored: stored && { ...stored, value: task },
      move: nextMove(backend, active.shard, task, now),
    };
  });
}

/** Whether any worker is still at work, in a run that is halting. */
export async function anyRunning(session: Session, grid: Grid, window: Window): Promise<boolean> {
  const slots = await survey(session, grid, window.active);
  return slots.some(({ stored, move }) => move.kind === "busy" && stored?.value.status === "running");
}

/** Once the workers are idle, money that came back since a shard ran out of it may cover that shard after all. */
async function retryForMoney({ backend }: Session, slots: Slot[]): Promise<void> {
  if (slots.some(({ move }) => move.kind === "busy") || !slots.some(({ move }) => move.kind === "blocked")) return;
  const calls = callsOf(await readSpend(backend.state));
  for (const slot of slots) {
    const { move } = slot;
    if (move.kind !== "blocked" || move.blocked.by !== "budget" || move.blocked.calls === calls) continue;
    slot.move = { kind: "send", stage: move.stage, notBefore: 0, task: move.task };
  }
}

async function whyStuck({ backend, run }: Session, slots: Slot[], { finished }: Tally): Promise<CrosscotError> {
  const partial = finished > 0 ? " To export the samples that are finished, add --partial." : "";
  const causes = slots.flatMap(({ move }) => (move.kind === "blocked" ? [move.blocked] : []));
  const server = causes.find((cause) => cause.by === "server");
  if (server && causes.every((cause) => cause.by === "server")) return new PausedError(`${server.message}${partial}`);
  const { usd, unconfirmedUsd } = await readSpend(backend.state);
  const unseen =
    unconfirmedUsd > 0 ? `, ${dollars(unconfirmedUsd)} more may have gone on calls whose replies were lost` : "";
  return new PausedError(
    `The budget is used up: ${dollars(usd)} of ${dollars(run.config.budget_usd ?? 0)} is spent${unseen}, and the rest does not ` +
      `cover the next call at its worst. Nothing is lost: raise budget_usd and run again.${partial}`,
  );
}

/** Counts the shards that are done, and takes them out of the window. */
function tidy(window: Window, slots: Slot[]): Slot[] {
  const open = slots.filter(({ move }) => move.kind !== "done");
  for (const { stored, move } of slots) {
    if (move.kind !== "done") continue;
    window.done++;
    window.doneTally = addTallies(window.doneTally, stored?.value.tally);
  }
  window.active = open.map(({ shard, lane }) => ({ shard, lane }));
  window.tally = open.reduce((sum, { stored }) => addTallies(sum, stored?.value.tally), window.doneTally);
  window.awaitingBatch = open.filter(({ stored }) => stored?.value.leftover?.awaitsBatch).length;
  window.throttled = open.some(({ stored }) => stored?.value.status === "running" && stored.value.throttled);
  return open;
}

/**
 * One look at a phase's shards: sends those that are due and opens new ones, as far as there are workers.
 * Returns how long to wait before the next look, or undefined when every shard has its result.
 */
export async function schedule(session: Session, grid: Grid, window: Window): Promise<number | undefined> {
  const slots = tidy(window, await survey(session, grid, window.active));
  if (window.done === grid.blocks * window.opened.length) return undefined;
  for (const { move } of slots) if (move.kind === "halt") throw move.cause;
  await retryForMoney(session, slots);

  const now = Date.now();
  const busy = slots.flatMap(({ move, lane }) => (move.kind === "busy" ? [{ stage: move.stage, lane }] : []));
  const outOfMoney = slots.some(({ stored }) => stored?.value.leftover?.blocked?.by === "budget");
  const toSend: Slot[] = [];
  const isDue = (slot: Slot): boolean =>
    slot.move.kind === "send" && slot.move.notBefore <= now && !toSend.includes(slot);
  const load = (lane: number): number =>
    busy.filter((worker) => worker.lane === lane && worker.stage === grid.first).length;
  const take = async (lane: number): Promise<boolean> => {
    const mine = slots.filter((slot) => slot.lane === lane);
    let slot = mine.find(
      (other) => isDue(other) && other.move.kind === "send" && hasRoom(session, busy, other.move.stage, lane),
    );
    const block = window.opened[lane] ?? 0;
    window.piloted[lane] &&= block === 0 || mine.some(({ stored }) => stored?.value.stage !== "audit");
    const mayOpen =
      !outOfMoney &&
      !(window.piloted[lane] && block > 0) &&
      block < grid.blocks &&
      mine.filter(isDue).length < MAX_BACKLOG &&
      mine.length < MAX_ACTIVE / window.opened.length;
    if (!slot && mayOpen && hasRoom(session, busy, grid.first, lane)) {
      const opened = { shard: grid.nameOf(block, lane), lane };
      window.opened[lane] = block + 1;
      window.active.push(opened);
      [slot] = await survey(session, grid, [opened]);
      if (slot) slots.push(slot);
    }
    if (slot?.move.kind === "send" || slot?.move.kind === "busy") busy.push({ stage: slot.move.stage, lane });
    return slot !== undefined && toSend.push(slot) > 0;
  };
  // The lane with the fewest workers chooses first, so a slow model cannot take them all.
  for (let lanes = [...window.opened.keys()]; lanes.length > 0; ) {
    lanes.sort((a, b) => load(a) - load(b));
    if (!(await take(lanes[0] ?? 0))) lanes = lanes.slice(1);
  }
  await allEnded(toSend.map((slot) => send(session, slot)));

  if (slots.every(({ move }) => move.kind === "blocked")) throw await whyStuck(session, slots, window.tally);
  const due = slots.map(({ move }) => (move.kind === "send" ? move.notBefore - now : MAX_WAIT_MS));
  return busy.length > 0 ? session.backend.pulseMs : Math.max(0, Math.min(MAX_WAIT_MS, ...due));
}
