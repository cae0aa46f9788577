import type { Backend } from "../backends/store.ts";
import { readItem, updateItem } from "../backends/update.ts";
import { coalesce } from "../coalesce.ts";
import { wait } from "../wait.ts";
import { block, learnFromBlock, newPace, type Pace, type Quota, slotMs } from "./pace.ts";

/** Until a server has answered, calls double at this interval, so that a bad key or a small quota shows early. */
const RAMP_MS = 250;
const TRICKLE_MS = 2;
/** Slots are booked no further ahead than this, so that a change of rate, or a worker that stops, wastes few. */
const HORIZON_MS = 1500;

/** Waits that follow one another show as one. */
const THROTTLE_SHOWN_MS = 1000;

/** When to send, or if not `booked`, when to ask again. */
type Slot = { at: number; booked: boolean };
type Change = (pace: Pace, now: number) => Slot;

/** Spaces one process's calls to a deployment, in step with every other worker that uses it. */
export class Pacer {
  readonly #backend: Backend;
  readonly #key: string;
  readonly #quota: Quota;
  readonly #change: (change: Change) => Promise<Slot>;
  #pace: Pace;
  #stated: Quota = {};
  #accepted = 0;
  #ramp: { started: number; answered: Promise<void>; end(): void } | undefined = newRamp();

  constructor(backend: Backend, runId: string, key: string, quota: Quota) {
    this.#backend = backend;
    this.#key = `pace/${key}`;
    this.#quota = quota;
    this.#pace = newPace(runId, Date.now());
    // Lambdas gather bookings for a moment, since they all write one item.
    this.#change = coalesce((changes) => this.#apply(changes), backend.workers ? backend.pulseMs / 15 : 0);
  }

  /** Resolves when a request of this many tokens may be sent, or when `signal` aborts. */
  async turn(tokens: number, signal: AbortSignal): Promise<void> {
    for (let cleared = false; !cleared && !signal.aborted; ) {
      const { blockedUntil } = this.#pace;
      await wait(blockedUntil - Date.now(), signal);
      await this.#rampUp(signal);
      const limited = blockedUntil > 0 || this.#isStated();
      const slot =
        limited && blockedUntil === this.#pace.blockedUntil
          ? await this.#change((pace, now) => this.#book(pace, now, tokens))
          : { at: 0, booked: true };
      await wait(slot.at - Date.now(), signal);
      cleared = slot.booked && blockedUntil === this.#pace.blockedUntil;
    }
    this.#accepted++;
  }

  /** Whether the server has lately told this process or another to wait. */
  get isThrottled(): boolean {
    return this.#pace.blockedUntil + THROTTLE_SHOWN_MS > Date.now();
  }

  /** The server answered, with anything but a 429. */
  answered(headers: Headers | undefined): void {
    this.#readLimits(headers);
    this.#ramp?.end();
    this.#ramp = undefined;
  }

  async throttled(headers: Headers | undefined, retryAfterMs: number | undefined): Promise<void> {
    this.#readLimits(headers);
    this.#accepted--;
    const refusedAt = Date.now();
    block(this.#pace, retryAfterMs, refusedAt);
    this.#ramp?.end();
    // A learnt rate spaces the calls already.
    this.#ramp = this.#pace.learnt ? undefined : newRamp();
    await this.#change((pace) => {
      block(pace, retryAfterMs, refusedAt);
      return { at: pace.blockedUntil, booked: false };
    });
  }

  /** Takes in what other workers have learnt. */
  async refresh(): Promise<void> {
    const stored = await readItem<Pace>(this.#backend.state, this.#key);
    if (stored?.run === this.#pace.run) this.#adopt(stored);
  }

  #adopt(stored: Pace): void {
    // A 429 seen here may not be stored yet.
    this.#pace = { ...stored, blockedUntil: Math.max(stored.blockedUntil, this.#pace.blockedUntil) };
  }

  #readLimits(headers: Headers | undefined): void {
    const rpm = Number(headers?.get("x-ratelimit-limit-requests"));
    const tpm = Number(headers?.get("x-ratelimit-limit-tokens"));
    if (rpm > 0) this.#stated.rpm = rpm;
    if (tpm > 0) this.#stated.tpm = tpm;
  }

  #isStated(): boolean {
    return [this.#quota, this.#stated, this.#pace].some(({ rpm, tpm }) => rpm || tpm);
  }

  async #rampUp(signal: AbortSignal): Promise<void> {
    const ramp = this.#ramp;
    const place = ramp ? ++ramp.started : 1;
    if (!ramp || place === 1) return;
    await Promise.race([ramp.answered, wait(RAMP_MS * Math.log2(place), signal)]);
    // With no stated quota, a 429 should stop the rest before they are all on their way.
    if (!this.#isStated()) await wait(place * TRICKLE_MS, signal);
  }

  #book(pace: Pace, now: number, tokens: number): Slot {
    learnFromBlock(pace, now);
    const at = Math.max(now, pace.freeAt);
    if (at > now + HORIZON_MS) return { at: at - HORIZON_MS / 2, booked: false };
    pace.freeAt = at + slotMs(pace, this.#quota, tokens);
    return { at, booked: true };
  }

  async #apply(changes: Change[]): Promise<Slot[]> {
    const accepted = this.#accepted;
    let results: Slot[] = [];
    const stored = await updateItem<Pace>(this.#backend.state, this.#key, (item) => {
      const pace = item?.run === this.#pace.run ? item : newPace(this.#pace.run, this.#pace.since);
      Object.assign(pace, this.#stated).accepted = Math.max(0, pace.accepted + accepted);
      results = changes.map((change) => change(pace, Date.now()));
      return pace;
    });
    this.#accepted -= accepted;
    if (stored) this.#adopt(stored);
    return results;
  }
}

function newRamp(): { started: number; answered: Promise<void>; end(): void } {
  let end = (): void => {};
  const answered = new Promise<void>((resolve) => {
    end = resolve;
  });
  return { started: 0, answered, end };
}
