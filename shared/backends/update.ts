import { setTimeout as sleep } from "node:timers/promises";
import type { State, Versioned } from "./store.ts";

export async function readItem<T>(state: State, key: string): Promise<T | undefined> {
  return (await state.get<T>([key]))[0]?.value;
}

/**
 * Changes an item that others may be changing too, and returns it as it then stands. `change` may be called more
 * than once; it returns undefined to leave the item alone.
 */
export type Update<T> = (change: (value: T | undefined) => T | undefined) => Promise<T | undefined>;

/**
 * For an item that others seldom touch. A change starts from the last write, or from nothing if the item `wasAbsent`,
 * and the item is read only if that has gone out of date.
 */
export function updaterOf<T>(state: State, key: string, wasAbsent = false): Update<T> {
  let known: (Versioned<T> | undefined)[] | undefined = wasAbsent ? [undefined] : undefined;
  return async (change) => {
    for (let conflicts = 0; ; conflicts++) {
      const [item] = known ?? (await state.get<T>([key]));
      known = undefined;
      const value = change(item?.value);
      if (value === undefined) return item?.value;
      const version = item?.version ?? 0;
      if (await state.put(key, value, version)) {
        known = [{ value, version: version + 1 }];
        return value;
      }
      await sleep(Math.random() * Math.min(2 ** conflicts, 200));
    }
  };
}

/** One `Update`, whose `change` gets a fresh copy each time. */
export function updateItem<T>(
  state: State,
  key: string,
  change: (value: T | undefined) => T | undefined,
): Promise<T | undefined> {
  return updaterOf<T>(state, key)(change);
}
