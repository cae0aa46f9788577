import { getHeapSpaceStatistics, setFlagsFromString } from "node:v8";

const YOUNG_BYTES = 8 * 2 ** 20;
const CHECK_EVERY_MS = 100;

/** V8 shrinks its young generation in any quiet spell. Were that for good, collection would slow the rest of a run. */
function holdYoungGeneration(): void {
  const bytes = getHeapSpaceStatistics().find(({ space_name }) => space_name === "new_space")?.space_size ?? 0;
  setFlagsFromString(`--semi-space-growth-factor=${bytes < YOUNG_BYTES ? 2 : 1}`);
}

/** With pictures streaming through, V8 would let garbage take some 200 MB more, to save up to a quarter of the CPU. */
export function keepHeapSmall(): void {
  setFlagsFromString("--heap-growing-percent=70");
  holdYoungGeneration();
  setInterval(holdYoungGeneration, CHECK_EVERY_MS).unref();
}
