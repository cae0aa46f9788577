import { getOrAdd } from "../get-or-add.ts";
import { sharp } from "../images/sharp.ts";
import type { Point, Raster } from "./raster.ts";

/** Letters as strokes in a box of 9 by 12, because a Lambda has no fonts. */
const STROKES: Record<string, string> = {
  A: "M0 12L4.5 0L9 12M1.6 8.5H7.4",
  B: "M1 5.8H5A2.9 2.9 0 0 0 5 0H1V12H5.4A3.1 3.1 0 0 0 5.4 5.8",
  C: "M8.8 2A4.9 6 0 1 0 8.8 10",
  D: "M1 0V12H3.5A5.2 6 0 0 0 3.5 0Z",
  E: "M8 0H1V12H8M1 6H7",
  F: "M8 0H1V12M1 6H7",
  R: "M1 12V0H5A3.2 3.2 0 0 1 5 6.4H1M4.8 6.4L8.4 12",
};

/** How far a marker reaches from its point: a ring, and above it a plate with the label. */
export const MARKER_REACH = { side: 21, up: 31, down: 12 } as const;

/** One pixel of a marker, placed relative to its point. */
export type Dot = Point & { colour: [number, number, number]; alpha: number };

const markers = new Map<string, Promise<Dot[]>>();

export function markerOf(label: string): Promise<Dot[]> {
  return getOrAdd(markers, label, () => render(label));
}

/** `point` must be at least `MARKER_REACH` from the edges. */
export function stamp({ data, width }: Raster, marker: Dot[], point: Point): void {
  for (const { x, y, colour, alpha } of marker) {
    const at = ((point.y + y) * width + point.x + x) * 3;
    for (let channel = 0; channel < 3; channel++) {
      data[at + channel] = (colour[channel] as number) * alpha + (data[at + channel] as number) * (1 - alpha) + 0.5;
    }
  }
}

async function render(label: string): Promise<Dot[]> {
  const { side, up, down } = MARKER_REACH;
  const [width, height] = [2 * side + 1, up + down + 1];
  const plate = 12 * label.length + 5;
  const letters = [...label].map(
    (letter, at) => `<path transform="translate(${4 - plate / 2 + 12 * at} -27.5)" d="${STROKES[letter]}"/>`,
  );
  const drawing = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">
    <g transform="translate(${side + 0.5} ${up + 0.5})" fill="none" stroke="white" stroke-linejoin="round">
      <circle r="9" stroke-width="5"/><circle r="9" stroke="red" stroke-width="3"/>
      <rect x="${-plate / 2}" y="-31" width="${plate}" height="19" fill="black"/>
      <g stroke-width="2" stroke-linecap="round">${letters.join("")}</g>
    </g></svg>`;
  const pixels = await sharp(Buffer.from(drawing)).raw().toBuffer();
  const dots = Array.from({ length: width * height }, (_, at): Dot => {
    const [red = 0, green = 0, blue = 0, alpha = 0] = pixels.subarray(at * 4, at * 4 + 4);
    return { x: (at % width) - side, y: Math.floor(at / width) - up, colour: [red, green, blue], alpha: alpha / 255 };
  });
  return dots.filter(({ alpha }) => alpha > 0);
}
