import type { Config } from "../config/schema.ts";
import type { References } from "../decontamination/write-index.ts";
import type { Model } from "../models/model.ts";
import type { Roots } from "../sample/question.ts";

/** What a dataset's card and report know of the run that built it. */
export type RunFacts = {
  /** As the user wrote it. */
  config: Config;
  /** The models that have a role, by alias. */
  models: Record<string, Model>;
  /** Where the workers read pictures. */
  roots: Roots;
  references?: References;
  /** A preview of this many questions. */
  limit?: number;
  /** Make no call, and export the samples that are finished. */
  partial?: boolean;
};
