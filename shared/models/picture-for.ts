import { traitsOf } from "../config/model-catalog.ts";
import { CrosscotError } from "../errors.ts";
import { readImage } from "../files/image-root.ts";
import type { Roots } from "../sample/question.ts";
import type { CheckedImage } from "../sample/sample.ts";
import { sizeSeenBy } from "./image-tokens.ts";
import type { Model } from "./model.ts";
import type { Picture } from "./request-body.ts";

/** A picture as `model` is sent it: the file itself if that is good, else upright, on white and no larger than used. */
export async function pictureFor(model: Model, roots: Roots, image: CheckedImage): Promise<Picture> {
  const bytes = await readImage(roots, image);
  if (bytes?.length !== image.bytes) {
    throw new CrosscotError(
      `${image.path} changed or vanished during the run. Run the command again to check it anew.`,
    );
  }
  const { width, height } = sizeSeenBy(model, image);
  // llama.cpp reads no WebP.
  const readable = image.mime !== "image/webp" || traitsOf(model.model).known;
  if (image.mime && readable && width === image.width && height === image.height) return { mime: image.mime, bytes };
  const { sharp } = await import("../images/sharp.ts");
  const encoded = await sharp(bytes, { autoOrient: true, failOn: "none" })
    .flatten({ background: "white" })
    .resize(width, height, { fit: "fill" })
    .jpeg({ quality: 92, chromaSubsampling: "4:4:4", optimiseCoding: false })
    .toBuffer();
  return { mime: "image/jpeg", bytes: encoded };
}
