import { randomUUID } from "node:crypto";
import type { Backend } from "../backends/store.ts";
import { coalesce } from "../coalesce.ts";
import { sum } from "../sum.ts";
import { wait } from "../wait.ts";
import { type Account, addAccount, changeLedger, closeGrant, isExpired, type Ledger, spendOf } from "./ledger.ts";

/** What one call needs set aside. */
export type Claim = {
  /** Its worst case. */
  usd: number;
  /** Set if the call starts a sample: what its audits are expected to cost, and the worst case of any one. */
  starts?: { sample: string; followUpUsd: number; followUpWorstUsd: number };
};

type Verdict = "granted" | "later" | "refused";

/** After this, others stop waiting for what a grant holds. It still counts against the cap. */
const MAX_SILENCE_MS = 120_000;
/** Sums of dollars pick up rounding errors of about this size. */
const DUST_USD = 1e-9;

/** One worker's access to the budget. No call starts before the ledger holds its worst case. */
export class Purse {
  readonly #id = randomUUID();
  readonly #backend: Backend;
  readonly #capUsd: number;
  readonly #shard: string;
  readonly #spent: Account = { lines: [], unconfirmedUsd: 0 };
  readonly #earmarks = new Map<string, number>();
  readonly #settle = coalesce((claims: (Claim | undefined)[]) => this.#write(claims));
  /** Held for calls under way. */
  #busyUsd = 0;
  /** Held, and free for the next calls, so that most of them need no write. */
  #spareUsd = 0;
  #opened = false;

  constructor(backend: Backend, capUsd: number | undefined, shard: string) {
    this.#backend = backend;
    this.#capUsd = capUsd ?? Number.POSITIVE_INFINITY;
    this.#shard = shard;
  }

  /**
   * False if the budget cannot cover the call. While other calls hold money that may come back, it waits for them,
   * unless `patience` has run out.
   */
  async reserve(claim: Claim, patience: AbortSignal): Promise<boolean> {
    for (let delayMs = 10; ; delayMs = Math.min(delayMs * 2, this.#backend.pulseMs)) {
      if (needUsd(claim) <= this.#spareUsd) {
        this.#spareUsd -= needUsd(claim);
        this.#hold(claim);
        return true;
      }
      const verdict = await this.#settle(claim);
      if (verdict !== "later" || patience.aborted) return verdict === "granted";
      await wait(delayMs, patience);
    }
  }

  /** Ends a reservation, with what the call cost. */
  release(claim: Claim, cost: Account = { lines: [], unconfirmedUsd: 0 }): void {
    addAccount(this.#spent, cost);
    const costUsd = cost.lines.reduce((sum, line) => sum + line.usd, cost.unconfirmedUsd);
    this.#busyUsd -= claim.usd;
    this.#spareUsd = Math.max(0, this.#spareUsd + claim.usd - costUsd);
  }

  /** Sets aside what a started sample still needs, or nothing once it is finished. */
  earmark(sample: string, usd: number): void {
    if (usd > 0) this.#earmarks.set(sample, usd);
    else this.#earmarks.delete(sample);
  }

  /** Reports spend so far, and keeps the grant alive. */
  async pulse(): Promise<void> {
    await this.#settle(undefined);
  }

  async close(): Promise<void> {
    await this.pulse();
    await changeLedger(this.#backend.state, (ledger) => closeGrant(ledger, this.#id, this.#spent));
  }

  #hold(claim: Claim): void {
    this.#busyUsd += claim.usd;
    if (claim.starts) this.earmark(claim.starts.sample, claim.starts.followUpUsd);
  }

  async #write(claims: (Claim | undefined)[]): Promise<Verdict[]> {
    // The spare goes back first, and the books are copied, because calls go on ending during the write.
    this.#spareUsd = 0;
    const books = { ...structuredClone(this.#spent), heldUsd: Math.max(0, this.#busyUsd) };
    const earmarkUsd = sum(this.#earmarks.values());
    let verdicts: Verdict[] = [];
    let spareUsd = 0;
    await changeLedger(this.#backend.state, (ledger) => {
      if (this.#opened && !ledger.grants[this.#id]) throw new Error("This worker was taken for dead by a later run");
      const grant = { ...books, until: Date.now() + Math.min(this.#backend.leaseMs, MAX_SILENCE_MS) };
      ledger.grants[this.#id] = grant;
      ledger.earmarks[this.#shard] = earmarkUsd;
      const spend = spendOf(ledger);
      let freeUsd = this.#capUsd - spend.usd - spend.unconfirmedUsd - spend.reservedUsd;
      let earmarkedUsd = sum(Object.values(ledger.earmarks));
      let ownEarmarkUsd = earmarkUsd;
      const granted = claims.map((claim) => {
        if (!claim) return true;
        const { followUpUsd = 0, followUpWorstUsd = 0 } = claim.starts ?? {};
        const toStart = earmarkedUsd + followUpUsd + Math.max(claim.usd, followUpWorstUsd);
        if (freeUsd < (claim.starts ? toStart : claim.usd)) return false;
        freeUsd -= claim.usd;
        grant.heldUsd += claim.usd;
        earmarkedUsd += followUpUsd;
        ownEarmarkUsd += followUpUsd;
        return true;
      });
      const wantedUsd = grant.heldUsd / 4;
      spareUsd = freeUsd - earmarkedUsd > wantedUsd * 20 ? wantedUsd : 0;
      grant.heldUsd += spareUsd;
      if (ownEarmarkUsd > 0) ledger.earmarks[this.#shard] = ownEarmarkUsd;
      else delete ledger.earmarks[this.#shard];
      verdicts = granted.map((yes) => (yes ? "granted" : mayComeBack(ledger) ? "later" : "refused"));
    });
    this.#opened = true;
    this.#spareUsd += spareUsd;
    for (const [index, claim] of claims.entries()) if (claim && verdicts[index] === "granted") this.#hold(claim);
    return verdicts;
  }
}

function needUsd(claim: Claim): number {
  return claim.usd + (claim.starts?.followUpUsd ?? 0);
}

/** Live workers return what they hold within minutes. A batch may take a day, which no worker waits for. */
function mayComeBack(ledger: Ledger): boolean {
  return Object.values(ledger.grants).some((grant) => grant.until && !isExpired(grant) && grant.heldUsd > DUST_USD);
}
