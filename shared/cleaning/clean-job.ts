import type { DecontaminateConfig } from "../config/schema.ts";
import type { References } from "../decontamination/write-index.ts";

export type CleanOptions = {
  /** JSONL, or one JSON array, of LLaVA-CoT records. A path or `s3://`, as are the locations below. */
  input: string;
  out: string;
  /** Image roots, searched in order. With any, pictures are embedded; with none, `image` is the path. */
  images?: readonly string[];
  /** Benchmarks whose pictures must not be in the output. Needs `images`. */
  against?: readonly string[];
  rule?: DecontaminateConfig["rule"];
  /** Default: `LEAK_PHRASES`. */
  leakPhrases?: readonly string[];
  /** With pictures, the next Parquet file starts past this size. Default: 500. */
  fileMb?: number;
  onProgress?: (text: string) => void;
};

/** All that a step needs, as plain JSON. Its locations are absolute or `s3://`. */
export type CleanJob = {
  input: string;
  /** The input's name, for messages and the card. */
  source: string;
  images: string[];
  references?: References & Pick<DecontaminateConfig, "rule">;
  leakPhrases: string[];
  fileBytes: number;
  /** Where the steps keep their checkpoint and files. */
  folder: string;
};
