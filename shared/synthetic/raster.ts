import type { Sharp } from "sharp";
import { sharp } from "../images/sharp.ts";
import { LIMITS } from "../limits.ts";

/** 8-bit RGB, row by row. */
export type Raster = { data: Uint8Array; width: number; height: number };
export type Box = { left: number; top: number; width: number; height: number };
export type Point = { x: number; y: number };

export function openPicture(bytes: Uint8Array): Sharp {
  return sharp(bytes, { autoOrient: true, failOn: "error", limitInputPixels: LIMITS.imagePixels });
}

/** Whatever its depth, colour space and alpha. */
export async function toRaster(picture: Sharp): Promise<Raster> {
  const { data, info } = await picture.flatten({ background: "white" }).raw().toUint8Array();
  return { data, width: info.width, height: info.height };
}

export function wholeOf({ width, height }: Raster): Box {
  return { left: 0, top: 0, width, height };
}

/** The box of the same size that lies `columns` to the right and `rows` below. */
export function stepped(box: Box, columns: number, rows: number): Box {
  return { ...box, left: box.left + columns * box.width, top: box.top + rows * box.height };
}

/** Memory of encoded canvases. V8 answers every 20 MB or so of new buffers with a full garbage collection. */
const spare: ArrayBufferLike[] = [];

/** A picture to paint all of, and then to `encode`. */
export function canvas(width: number, height: number): Raster {
  const length = width * height * 3;
  const reused = spare.pop();
  const memory = reused && reused.byteLength >= length ? reused : new ArrayBuffer(length);
  return { data: new Uint8Array(memory, 0, length), width, height };
}

/** A canvas with a copy of part of `raster`. */
export function crop(raster: Raster, { left, top, width, height }: Box): Raster {
  const part = canvas(width, height);
  const { buffer, byteOffset } = raster.data;
  for (let row = 0; row < height; row++) {
    const start = byteOffset + ((top + row) * raster.width + left) * 3;
    part.data.set(new Uint8Array(buffer, start, width * 3), row * width * 3);
  }
  return part;
}

/** A canvas as a JPEG. This uses the canvas up. */
export async function encode({ data, width, height }: Raster): Promise<Buffer> {
  // Optimised Huffman tables cost half as much time again, and save a few percent.
  const file = await sharp(Buffer.from(data.buffer, 0, data.length), { raw: { width, height, channels: 3 } })
    .jpeg({ quality: 90, optimiseCoding: false })
    .toBuffer();
  spare.push(data.buffer);
  return file;
}

/** Files of one length, since sizes tell sky from ground. JPEG allows any number of 0xFF before its end marker. */
export async function encodeAlike(rasters: Raster[]): Promise<Buffer[]> {
  const files = await Promise.all(rasters.map(encode));
  const length = Math.max(...files.map((file) => file.length));
  return files.map((file) => {
    const padded = Buffer.alloc(length, 0xff);
    padded.set(file.subarray(0, -2));
    padded.set(file.subarray(-2), length - 2);
    return padded;
  });
}
