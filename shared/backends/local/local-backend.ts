import { join } from "node:path";
import type { Backend } from "../store.ts";
import { openSqliteState, type SqliteState } from "./sqlite-state.ts";

/** A config's folder and name. */
type Dataset = { folder: string; name: string };

export type LocalBackend = Backend & { state: SqliteState };

/** Where a dataset's replies and spend are kept on this machine. */
export function localHome({ folder, name }: Dataset): string {
  return join(folder, ".crosscot", "datasets", name);
}

/** `send` is where messages go. Leave it out to read or flag the state without running anything. */
export function localBackend(dataset: Dataset, send: Backend["send"] = async () => {}): LocalBackend {
  const home = localHome(dataset);
  return {
    home,
    state: openSqliteState(home),
    send,
    apiKey: async (name) => process.env[name]?.trim() || undefined,
    pulseMs: 250,
    // Workers die only with the controller's own process, and a laptop that slept must not take them for dead.
    leaseMs: 365 * 24 * 3600_000,
  };
}
