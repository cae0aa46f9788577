import { messageOf } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import type { Rejection } from "../sample/drop.ts";
import type { ImageFacts } from "../sample/sample.ts";
import { digestBytes } from "../seeded.ts";
import { readJpegHeader } from "./jpeg-header.ts";

const API_FORMATS = new Set(["jpeg", "png", "webp"]);
const READ_FORMATS = new Set([...API_FORMATS, "gif", "tiff", "heif"]);
/** Larger files are encoded afresh: Azure takes 20 MB a picture, in base64. */
const MAX_UNTOUCHED_BYTES = 8 * 2 ** 20;

type Header = { width: number; height: number; mime: string | undefined; whole: boolean };

async function readHeader(bytes: Buffer): Promise<Header> {
  const jpeg = readJpegHeader(bytes);
  if (jpeg && !jpeg.exif) return { width: jpeg.width, height: jpeg.height, mime: "image/jpeg", whole: true };
  const { sharp } = await import("./sharp.ts");
  const meta = await sharp(bytes, { limitInputPixels: false }).metadata();
  if (!READ_FORMATS.has(meta.format)) throw new Error(`${meta.format} is not a supported picture format`);
  const plain = meta.depth === "uchar" && meta.space !== "cmyk" && !meta.hasAlpha && (meta.pages ?? 1) === 1;
  const untouched = plain && API_FORMATS.has(meta.format) && (meta.orientation ?? 1) === 1;
  return { ...meta.autoOrient, mime: untouched ? `image/${meta.format}` : undefined, whole: jpeg !== undefined };
}

/** Checks a picture file. Pass `decode: false` where a later step decodes all of it anyway. */
export async function inspectImage(bytes: Buffer, { decode = true } = {}): Promise<ImageFacts | Rejection> {
  try {
    const { width, height, mime, whole } = await readHeader(bytes);
    if (width * height > LIMITS.imagePixels) {
      return { reason: "oversized_image", detail: `${width}x${height} is over ${LIMITS.imagePixels} pixels` };
    }
    if (decode && !whole) {
      const { sharp } = await import("./sharp.ts");
      await sharp(bytes, { failOn: "error" }).resize(8, 8, { fit: "fill" }).raw().toBuffer();
    }
    const untouched = bytes.length <= MAX_UNTOUCHED_BYTES;
    return { id: digestBytes(bytes), bytes: bytes.length, width, height, mime: untouched ? mime : undefined };
  } catch (error) {
    return { reason: "corrupt_image", detail: messageOf(error).split("\n")[0] ?? "" };
  }
}
