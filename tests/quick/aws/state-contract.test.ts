import { randomBytes, randomUUID } from "node:crypto";
import { afterAll, describe, expect, it, onTestFinished } from "vitest";
import { dynamoState } from "../../../shared/backends/aws/dynamo-state.ts";
import { openSqliteState } from "../../../shared/backends/local/sqlite-state.ts";
import { readItem, updateItem, updaterOf } from "../../../shared/backends/update.ts";
import { startFakeAws } from "../../helpers/fake-aws.ts";
import { scratch } from "../../helpers/folders.ts";

const aws = await startFakeAws();
afterAll(aws.stop);

function sqliteState() {
  const state = openSqliteState(scratch());
  onTestFinished(() => state.close());
  return state;
}

describe.each([
  ["SQLite", sqliteState],
  ["DynamoDB", () => dynamoState(aws.table, randomUUID())],
])("state in %s", (_name, newState) => {
  it("writes only at the version that was read", async () => {
    const state = newState();
    expect(await state.put("key", "too early", 1)).toBe(false);
    expect(await state.put("key", "first", 0)).toBe(true);
    expect(await state.put("key", "also first", 0)).toBe(false);
    expect(await state.put("key", "second", 1)).toBe(true);
    expect(await state.put("key", "stale", 1)).toBe(false);
    expect(await state.get(["key"])).toEqual([{ value: "second", version: 2 }]);
  });

  it.each([
    ["odd JSON", "a", { text: '图 \u0000 \ud800 "', empty: "", list: [], none: null, tiny: 1e-200 }],
    ["a reply of 300 KB", "a", randomBytes(225_000).toString("base64")],
    ["a long key", "é".repeat(2000), 1],
  ])("keeps %s as it is", async (_what, key, value) => {
    const state = newState();
    await state.put(key, value, 0);
    expect(await readItem(state, key)).toEqual(value);
  });

  it("reads any number of keys in order, with repeats and gaps", async () => {
    const state = newState();
    const keys = Array.from({ length: 350 }, (_, index) => String(index % 250));
    await Promise.all([...new Set(keys)].filter((key) => +key % 2).map((key) => state.put(key, key, 0)));
    expect((await state.get(keys)).map((item) => item?.value)).toEqual(keys.map((key) => (+key % 2 ? key : undefined)));
    expect(await state.get([])).toEqual([]);
  });

  it("reads more large items than fit one answer", async () => {
    const state = newState();
    const keys = Array.from({ length: 12 }, (_, index) => String(index));
    const value = randomBytes(225_000).toString("base64");
    await Promise.all(keys.map((key) => state.put(key, value, 0)));
    expect((await state.get(keys)).filter((item) => item?.value === value)).toHaveLength(keys.length);
  });

  it("lets one of many racing writers win", async () => {
    const state = newState();
    const won = await Promise.all(Array.from({ length: 20 }, (_, writer) => state.put("key", writer, 0)));
    expect(won.filter(Boolean)).toHaveLength(1);
    expect(await readItem(state, "key")).toBe(won.indexOf(true));
  });

  it("loses no racing update", async () => {
    const state = newState();
    await Promise.all(Array.from({ length: 20 }, () => updateItem(state, "count", (count = 0) => count + 1)));
    expect(await readItem(state, "count")).toBe(20);
  });

  it("loses no update to an updater whose view of the item is out of date", async () => {
    const state = newState();
    const [one, other] = [updaterOf(state, "count", true), updaterOf(state, "count", true)];
    for (const update of [one, other, one, one, other]) await update((count = 0) => count + 1);
    expect(await readItem(state, "count")).toBe(5);
  });

  it("keeps datasets apart", async () => {
    await newState().put("key", "one dataset's", 0);
    expect(await newState().get(["key"])).toEqual([undefined]);
  });
});
