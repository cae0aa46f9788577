import type { Drop } from "./drop.ts";
import type { ImageRef, Question } from "./question.ts";

export type ImageFacts = {
  /** A digest of the file's bytes. */
  id: string;
  bytes: number;
  /** As seen upright. */
  width: number;
  height: number;
  /** Set if a model API takes the file as it is: upright, opaque, 8-bit, still, and JPEG, PNG or WebP. */
  mime?: string;
};

export type CheckedImage = ImageRef & ImageFacts;

export type CheckedQuestion = Omit<Question, "images"> & { images: CheckedImage[] };

/** A question that passed every free check, with its options in the order that the teacher sees. */
export type Sample = CheckedQuestion & {
  /** A digest of the stem, the options and the pictures: the scope of "asked once". */
  key: string;
};

export type Trace = {
  understand: string;
  /** One description an image, in order, without its `Image k:` label. */
  perceive: string[];
  connect: string;
  conclude: string;
};

export type ImageVerdict = { image: number; verdict: "ok" | "false" | "unsure"; reason: string };

/** A sample whose teacher was right. Models are named by their `model`, never by alias. */
export type Verified = Sample & {
  trace: Trace;
  teacherModel: string;
  teacherAnswer: string;
  teacherAttempts: number;
  /** `result` is null where the auditor's reply was unreadable. */
  audit?: { model: string; result: "pass" | "fail" | null; verdicts: ImageVerdict[] };
  /** `agrees` is null where the second teacher gave no answer at all. */
  second?: { model: string; agrees: boolean | null };
  /** An extra audit with one false line planted in it. It measures the auditor, and labels nothing. */
  planted?: { model: string; caught: boolean };
};

export type Outcome = Verified | Drop;
