import { type Box, type Raster, wholeOf } from "../synthetic/raster.ts";
import { QUARTERS, seamsOf } from "../synthetic/seams.ts";
import { readImageName } from "../teaching/image-names.ts";
import { plainText } from "../teaching/plain-text.ts";
import { colourOf, edgeColours, meanColour, sizeOf } from "./describe.ts";
import type { Finding, Task } from "./finding.ts";
import { scoreSeams } from "./score-seams.ts";

/** Image 1 has one black quarter, and each option names a patch of that size. */
export function fillHole({ text, options, pictures }: Task): Finding | undefined {
  const [photo, ...patches] = pictures;
  const numbers = options.map((option) => readImageName(plainText(option), pictures.length) ?? 0);
  if (!photo || !/\b(?:missing|hole|gap|black\w*)\b/i.test(text)) return undefined;
  if (!numbers.every((number) => number >= 2 && number <= pictures.length)) return undefined;
  const isHalf = (patch: Raster): boolean =>
    Math.abs(patch.width * 2 - photo.width) <= 2 && Math.abs(patch.height * 2 - photo.height) <= 2;
  if (!patches.every(isHalf)) return undefined;

  const width = Math.min(photo.width >> 1, ...patches.map((patch) => patch.width));
  const height = Math.min(photo.height >> 1, ...patches.map((patch) => patch.height));
  const boxOf = (quarter: number): Box => ({
    left: (quarter & 1) * (photo.width - width),
    top: (quarter >> 1) * (photo.height - height),
    width,
    height,
  });
  const quarters = QUARTERS.map((_, quarter) => ({ raster: photo, box: boxOf(quarter) }));
  const light = quarters.map(({ box }) => Math.max(...meanColour(photo, box)));
  const hole = light.indexOf(Math.min(...light));
  if (Math.min(...light) > 4) return undefined;

  const scores = numbers.map((number) => {
    const patch = { raster: pictures[number - 1] as Raster, box: boxOf(0) };
    const score = scoreSeams(seamsOf(quarters.with(hole, patch), hole));
    const verdict = `Image ${number} continues Image 1 most smoothly, so it is the missing ${QUARTERS[hole]} quarter.`;
    return { ...score, number, verdict };
  });
  const visible = QUARTERS.map((name, quarter) => `${colourOf(photo, boxOf(quarter))} at the ${name}`);
  const inner = [hole >> 1 ? "top" : "bottom", hole & 1 ? "left" : "right"] as const;
  const steps = scores.map(({ number, error }) => `${error.toFixed(1)} with Image ${number}`);
  return {
    understand:
      "One quarter of Image 1 is blacked out. The patch that belongs there must continue both of its borders.",
    perceive: [
      `A ${sizeOf(photo)} picture whose ${QUARTERS[hole]} quarter is black. Its average colour is ${visible.toSpliced(hole, 1).join(", ")}.`,
      ...patches.map(
        (patch) =>
          `A ${sizeOf(patch)} patch, on average ${colourOf(patch, wholeOf(patch))}; ${edgeColours(patch, [...inner])}.`,
      ),
    ],
    connect: `I laid each patch into the gap of Image 1 and measured the mean change of colour across the two borders, on a scale of 0 to 255. It is ${steps.join(", ")}.`,
    scores,
    nothingFits: "Every patch leaves a sharp break at the gap in Image 1, so none of them is the missing quarter.",
  };
}
