import { readHeader } from "../images/header.ts";
import { openPicture, type Raster, toRaster } from "./raster.ts";
import { isRepetitive, type Sketch, sketchOf } from "./texture.ts";

/** A photo's shorter side must be at least this long. */
export const MIN_SIDE = 128;
/** Every photo is brought to a shorter side in this range, so that pieces and labels suit it. */
const WORKING_SIDE = { min: 360, max: 600 };
const MAX_ASPECT = 2;

/** A photo as puzzles are cut from it: upright, on white, at working size, and only the middle of a panorama. */
export type Parent = { raster: Raster; sketch: Sketch };

/** Undefined for a photo that is too small, cannot be decoded, or is one repeating pattern. */
export async function openParent(bytes: Uint8Array): Promise<Parent | undefined> {
  const raster = await decode(bytes).catch(() => undefined);
  if (!raster) return undefined;
  const sketch = sketchOf(raster);
  return isRepetitive(sketch) ? undefined : { raster, sketch };
}

async function decode(bytes: Uint8Array): Promise<Raster | undefined> {
  const { width, height } = await readHeader(bytes);
  const shorter = Math.min(width, height);
  if (shorter < MIN_SIDE) return undefined;
  const side = Math.min(Math.max(shorter, WORKING_SIDE.min), WORKING_SIDE.max);
  const scaled = (length: number): number => Math.round(side * Math.min(length / shorter, MAX_ASPECT));
  return toRaster(openPicture(bytes).resize(scaled(width), scaled(height), { fit: "cover" }));
}
