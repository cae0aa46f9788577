/** The files of a dataset folder. */
export const FILES = {
  card: "README.md",
  rows: "train.jsonl",
  dropped: "dropped.jsonl",
  report: "report.json",
  page: "report.html",
  /** The sidecar: each row again, in the pieces that `crosscot export` reorders. */
  samples: "crosscot/samples.jsonl",
} as const;

/** The version of report.json and of the sidecar. */
export const DATASET_FORMAT = 1;

function numbered(index: number, count: number): string {
  return `${String(index).padStart(5, "0")}-of-${String(count).padStart(5, "0")}`;
}

export function parquetName(index: number, count: number, split = "train"): string {
  return `data/${split}-${numbered(index, count)}.parquet`;
}

export function tarName(index: number, count: number): string {
  return count === 1 ? "images/synthetic.tar" : `images/synthetic-${numbered(index, count)}.tar`;
}

/** Matches what `tarName` gives. */
export const SYNTHETIC_TAR: RegExp = /^images\/synthetic(-\d+-of-\d+)?\.tar$/;

/** Pictures that came inside a source file lie here, each at the path that rows give it. */
export const EMBEDDED_FOLDER = "images/embedded";

/** What `crosscot export` writes last. */
export const EXPORT_SUMMARY = "export.json";

/** What `crosscot synth` writes beside its pictures. The report comes last. */
export const SYNTH_FILES = { rows: "questions.jsonl", report: "synth-report.json" } as const;
