import type { BlobInfo } from "../backends/store.ts";
import type { DecontaminateConfig } from "../config/schema.ts";
import { DamagedFileError } from "../files/errors.ts";
import { checkImagePath, type ImageRoot } from "../files/image-root.ts";
import { inspectImage } from "../images/inspect.ts";
import { LIMITS } from "../limits.ts";
import { isRejection, type Match, type Rejection } from "../sample/drop.ts";
import type { ImageFacts } from "../sample/sample.ts";

export type Finding = ImageFacts | (Rejection & { match?: Match });

/** A benchmark index, and the rule by which its pictures are matched. */
export type Benchmarks = { location: string; rule: DecontaminateConfig["rule"] };

function missing(path: string): Rejection {
  return { reason: "missing_image", detail: `${path}: not found in the image root` };
}

/** What can be told of a picture without reading it. */
export async function findImage(root: ImageRoot, path: string): Promise<BlobInfo | Rejection> {
  const info = checkImagePath(path) ?? (await root.stat(path)) ?? missing(path);
  if (isRejection(info) || info.size <= LIMITS.imageBytes) return info;
  return { reason: "oversized_image", detail: `${path}: over ${LIMITS.imageBytes / 2 ** 20} MB` };
}

function describe({ benchmark, image, distance, pixelDifference, correlation }: Match): string {
  const score = correlation === undefined ? "" : `, correlation ${correlation.toFixed(2)}`;
  return `a copy of ${image} in ${benchmark} (dHash distance ${distance}, pixel difference ${pixelDifference.toFixed(1)}${score})`;
}

async function verdictOn(bytes: Buffer, benchmarks: Benchmarks | undefined): Promise<Finding> {
  const facts = await inspectImage(bytes, { decode: !benchmarks });
  if (isRejection(facts) || !benchmarks) return facts;
  const { findCopy } = await import("./find-copy.ts");
  const found = await findCopy({ index: benchmarks.location, rule: benchmarks.rule, bytes });
  if (isRejection(found)) return found;
  return found.match ? { reason: "contaminated", detail: describe(found.match), match: found.match } : facts;
}

/** Reads a picture that `findImage` has found, checks it and looks for it in the benchmarks, in one decode. */
export async function examineImage(
  root: ImageRoot,
  path: string,
  benchmarks: Benchmarks | undefined,
): Promise<{ verdict: Finding; bytes?: Buffer }> {
  try {
    const bytes = await root.read(path);
    if (!bytes) return { verdict: missing(path) };
    const verdict = await verdictOn(bytes, benchmarks);
    return { bytes, verdict: isRejection(verdict) ? { ...verdict, detail: `${path}: ${verdict.detail}` } : verdict };
  } catch (error) {
    if (!(error instanceof DamagedFileError)) throw error;
    return { verdict: { reason: error.reason, detail: error.message } };
  }
}
