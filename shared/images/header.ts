import { readJpegHeader } from "./jpeg-header.ts";

export type Header = {
  /** As seen upright. */
  width: number;
  height: number;
  format: string;
  alpha?: boolean;
  cmyk?: boolean;
  /** Upright, opaque, 8-bit and still. */
  plain: boolean;
  /** Known, without decoding, not to be cut off. */
  whole: boolean;
};

/** What a picture file says of itself. Throws if it is no picture. */
export async function readHeader(bytes: Uint8Array): Promise<Header> {
  const jpeg = readJpegHeader(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
  if (jpeg && !jpeg.exif) return { width: jpeg.width, height: jpeg.height, format: "jpeg", plain: true, whole: true };
  const { sharp } = await import("./sharp.ts");
  const meta = await sharp(bytes, { limitInputPixels: false }).metadata();
  const { autoOrient, format, hasAlpha: alpha, depth, pages = 1, orientation = 1 } = meta;
  const cmyk = meta.space === "cmyk";
  const plain = depth === "uchar" && !cmyk && !alpha && pages === 1 && orientation === 1;
  return { ...autoOrient, format, alpha, cmyk, plain, whole: jpeg !== undefined };
}
