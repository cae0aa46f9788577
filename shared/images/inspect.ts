import { messageOf } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import type { Rejection } from "../sample/drop.ts";
import type { ImageFacts } from "../sample/sample.ts";
import { digestBytes } from "../seeded.ts";
import { readHeader } from "./header.ts";

const API_FORMATS = new Set(["jpeg", "png", "webp"]);
const READ_FORMATS = new Set([...API_FORMATS, "gif", "tiff", "heif"]);
/** Larger files are encoded afresh: Azure takes 20 MB a picture, in base64. */
const MAX_UNTOUCHED_BYTES = 8 * 2 ** 20;

/** Checks a picture file. Pass `decode: false` where a later step decodes all of it anyway. */
export async function inspectImage(bytes: Uint8Array, { decode = true } = {}): Promise<ImageFacts | Rejection> {
  try {
    const { width, height, format, plain, whole } = await readHeader(bytes);
    if (!READ_FORMATS.has(format)) throw new Error(`${format} is not a supported picture format`);
    if (width * height > LIMITS.imagePixels) {
      return { reason: "oversized_image", detail: `${width}x${height} is over ${LIMITS.imagePixels} pixels` };
    }
    if (decode && !whole) {
      const { sharp } = await import("./sharp.ts");
      await sharp(bytes, { failOn: "error" }).resize(8, 8, { fit: "fill" }).raw().toBuffer();
    }
    const mime =
      plain && API_FORMATS.has(format) && bytes.length <= MAX_UNTOUCHED_BYTES ? `image/${format}` : undefined;
    return { id: digestBytes(bytes), bytes: bytes.length, width, height, mime };
  } catch (error) {
    return { reason: "corrupt_image", detail: messageOf(error).split("\n")[0] ?? "" };
  }
}
