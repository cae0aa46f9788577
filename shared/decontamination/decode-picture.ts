import type { Sharp } from "sharp";
import { readHeader } from "../images/header.ts";
import { sharp } from "../images/sharp.ts";
import { LIMITS } from "../limits.ts";
import type { Match, Rejection } from "../sample/drop.ts";
import { THREADS } from "../threads.ts";
import { isDrawing } from "./is-drawing.ts";
import { BLUE_AT, fromRgb, SIDE, type Thumbnail } from "./thumbnail.ts";

/**
 * `aspect` is width over height, as seen upright. A `small` picture has too few pixels for its thumbnail to be sharp.
 * There is one reading, or two where programs disagree on the colours.
 */
export type Picture = { aspect: number; small: boolean; readings: Thumbnail[] };

/** Enough to keep every core busy while one large picture holds up the order. */
export const PICTURES_AT_ONCE: number = 4 * THREADS;

/** Where a JPEG's data runs out, its decoder paints the rest mid-grey. Turned upright, that is some corner. */
function endsInFiller(pixels: Buffer): boolean {
  const channels = pixels.length / SIDE ** 2;
  return [0, SIDE - 1, SIDE ** 2 - SIDE, SIDE ** 2 - 1].some((corner) =>
    pixels.subarray(corner * channels, (corner + 1) * channels).every((level) => Math.abs(level - 128) <= 2),
  );
}

async function shrink(bytes: Uint8Array, finish: (picture: Sharp) => Sharp): Promise<Buffer> {
  // Most programs drop a colour profile without applying it, so copies are closest when it is ignored.
  const attempt = (failOn: "warning" | "error") =>
    finish(sharp(bytes, { autoOrient: true, failOn, ignoreIcc: true, limitInputPixels: LIMITS.imagePixels }))
      .resize(SIDE, SIDE, { fit: "fill" })
      .raw()
      .toBuffer();
  return attempt("warning").catch(async (error) => {
    // Most warnings are of stray bytes that cost no pixel. Their text cannot tell: libvips's threads share one buffer.
    const pixels = await attempt("error");
    // A progressive file that stops early shows no filler, only less detail.
    if (endsInFiller(pixels) || (await sharp(bytes).metadata()).isProgressive) throw error;
    return pixels;
  });
}

/** CMYK as Pillow reads and writes it. Print software, and sharp, go through an ink profile instead. */
async function plainInks(bytes: Uint8Array): Promise<Thumbnail> {
  const inks = await shrink(bytes, (picture) => picture.pipelineColourspace("cmyk").toColourspace("cmyk"));
  const light = (at: number) => 255 - (inks[at] as number);
  const stride = inks.length / SIDE ** 2;
  return fromRgb(
    Uint8Array.from({ length: SIDE ** 2 * 3 }, (_, at) => {
      const pixel = Math.floor(at / 3) * stride;
      return Math.round((light(pixel + (at % 3)) * light(pixel + 3)) / 255);
    }),
  );
}

/** Decodes all of a file, so a truncated one is a rejection. Hidden pixels play no part. */
export async function decodePicture(bytes: Uint8Array, rule: Match["rule"]): Promise<Picture | Rejection> {
  const lyingOn = async (background: string) =>
    fromRgb(await shrink(bytes, (picture) => picture.flatten({ background })));
  try {
    const { width, height, format, alpha, cmyk } = await readHeader(bytes);
    if (format === "svg") throw new Error("an SVG drawing has no pixels to compare");
    if (bytes.length > LIMITS.imageBytes || width * height > LIMITS.imagePixels) {
      const limit = `${LIMITS.imagePixels / 1e6} megapixels or ${LIMITS.imageBytes / 2 ** 20} MB`;
      return { reason: "oversized_image", detail: `${width}x${height} in ${bytes.length} bytes is over ${limit}` };
    }
    let thumbnail = await lyingOn("white");
    // A white drawing on nothing would be the same blank as every other one.
    if (alpha && thumbnail.subarray(0, BLUE_AT).every((level) => level > 250)) thumbnail = await lyingOn("black");
    else if (rule === "robust" && ["jpeg", "webp"].includes(format) && isDrawing(thumbnail)) {
      // These decoders shrink as they go, which garbles hairlines and print. A pipeline colourspace turns that off.
      thumbnail = fromRgb(
        await shrink(bytes, (picture) => picture.pipelineColourspace("srgb").flatten({ background: "white" })),
      );
    }
    const readings = cmyk ? [thumbnail, await plainInks(bytes)] : [thumbnail];
    return { aspect: width / height, small: Math.min(width, height) < 3 * SIDE, readings };
  } catch {
    // The decoder's own words vary from run to run, and dropped.jsonl must not.
    return {
      reason: "corrupt_image",
      detail: "it is truncated or damaged, or is no JPEG, PNG, WebP, GIF, TIFF or AVIF",
    };
  }
}
