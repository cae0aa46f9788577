import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import type { State } from "../backends/store.ts";
import { coalesce } from "../coalesce.ts";
import { examineImage, type Finding, findImage } from "../decontamination/examine-image.ts";
import { type ImageRoot, openImageRoot } from "../files/image-root.ts";
import { discard } from "../images/discard.ts";
import { isRejection } from "../sample/drop.ts";
import type { ImageRef } from "../sample/question.ts";
import { digest } from "../seeded.ts";
import { THREADS } from "../threads.ts";
import type { Run } from "./run.ts";

export type ImageCheck = (image: ImageRef) => Promise<Finding>;

/** Enough pictures in hand to keep every core busy and hide S3's latency. */
const reading = pLimit(Math.max(16, THREADS * 3));

const RECENT_PICTURES = 1024;

const underWay = new Map<string, Promise<Finding>>();

/**
 * Checks and decontaminates pictures. A verdict is remembered until the file or the references change, so each
 * picture is decoded once, however many samples and runs use it.
 */
export function imageChecker({ config, roots, references }: Run, state: State): ImageCheck {
  const benchmarks = references && config.decontaminate && { ...references, rule: config.decontaminate.rule };
  const recall = coalesce((keys: string[]) => state.get<Finding>(keys));

  async function recallOrExamine(key: string, root: ImageRoot, path: string): Promise<Finding> {
    const known = await recall(key);
    if (known) return known.value;
    const { verdict, bytes } = await reading(examineImage, root, path, benchmarks);
    if (bytes) discard(bytes);
    await state.put(key, verdict, 0);
    return verdict;
  }

  async function check({ root: name, path }: ImageRef): Promise<Finding> {
    const root = openImageRoot(roots[name] ?? []);
    const info = await findImage(root, path);
    if (isRejection(info)) return info;
    const key = `image/${digest(config.name, roots[name], path, info.stamp, references?.id)}`;
    const verdict = underWay.get(key) ?? recallOrExamine(key, root, path).finally(() => underWay.delete(key));
    underWay.set(key, verdict);
    return verdict;
  }

  // Neighbouring rows often share pictures, and on S3 even to look at one is a request.
  const recent = new LRUCache<string, Promise<Finding>>({ max: RECENT_PICTURES });
  return (image) => {
    const name = `${image.root}\0${image.path}`;
    const finding = recent.get(name) ?? check(image);
    recent.set(name, finding);
    return finding;
  };
}
