/** The benchmarks that may be given by name, and the Hugging Face dataset that each is downloaded from. */
export const BENCHMARKS: Readonly<Record<string, string>> = {
  blink: "BLINK-Benchmark/BLINK",
  muirbench: "MUIRBENCH/MUIRBENCH",
  mirb: "VLLMs/MIRB-hf",
  "mantis-eval": "TIGER-Lab/Mantis-Eval",
};

/** Each reference as a benchmark's name, or else as the location that `locate` gives for its path. */
export function locateReferences(against: readonly string[], locate: (path: string) => string): string[] {
  return against.map((place) => (Object.hasOwn(BENCHMARKS, place) ? place : locate(place)));
}
