import { examineImage, findImage } from "../decontamination/examine-image.ts";
import { openImageRoot } from "../files/image-root.ts";
import { isRejection } from "../sample/drop.ts";
import type { CleanJob } from "./clean-job.ts";
import type { Kept, Removed } from "./clean-record.ts";

/** Puts a row's picture in place of its path, byte for byte, unless it would fail to decode or is a benchmark's. */
export async function embedPicture(outcome: Kept | Removed, job: CleanJob): Promise<Kept | Removed> {
  if (!("cleaned" in outcome) || typeof outcome.cleaned.image !== "string") return outcome;
  const { row, cleaned } = outcome;
  const path = outcome.cleaned.image;
  const root = openImageRoot(job.images);
  const info = await findImage(root, path);
  const { verdict, bytes } = isRejection(info) ? { verdict: info } : await examineImage(root, path, job.references);
  if (!isRejection(verdict)) return { ...outcome, cleaned: { ...cleaned, image: bytes ? { bytes, path } : null } };
  const { reason, detail } = verdict;
  return { uid: cleaned.id, row, reason, detail, missing: reason === "missing_image" ? path : undefined };
}
