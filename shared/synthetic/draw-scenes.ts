import { sharp } from "../images/sharp.ts";
import { type Random, randomFrom } from "../seeded.ts";
import { between, pick } from "./cut.ts";

const WIDTH = 640;
const HEIGHT = 480;

/** A JPEG of a village among hills. It stands in for a photo where there are none. */
export function drawScene(seed: number, index: number): Promise<Buffer> {
  const random = randomFrom("scene", seed, index);
  const sky = between(random, 170, 260);
  const land = between(random, 40, 150);
  const parts = [
    `<linearGradient id="sky" x2="${between(random, -0.5, 0.5)}" y2="0.6">
      <stop stop-color="${colour(sky, 70, 45)}"/><stop offset="1" stop-color="${colour(sky + 140, 80, 85)}"/>
    </linearGradient><rect width="${WIDTH}" height="${HEIGHT}" fill="url(#sky)"/>`,
    ...scatter(random, 7, [20, 150], [cloud]),
    ...scatter(random, 6, [50, 170], [balloon]),
  ];
  for (let ridge = 0; ridge < 4; ridge++) {
    const level = 170 + ridge * 78;
    parts.push(hill(random, level, colour(land + between(random, -30, 30), 45, ridge % 2 ? 36 : 62 - ridge * 4)));
    parts.push(...scatter(random, 11, [level + 30, level + 90], [tree, fir, house, house]));
  }
  const drawing = `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${HEIGHT}">${parts.join("")}</svg>`;
  return sharp(Buffer.from(drawing)).jpeg({ quality: 92 }).toBuffer();
}

function colour(hue: number, saturation: number, lightness: number): string {
  return `hsl(${Math.round(hue) % 360},${saturation}%,${Math.round(lightness)}%)`;
}

function anyColour(random: Random, darkest: number, lightest: number): string {
  return colour(between(random, 0, 360), 65, between(random, darkest, lightest));
}

/** Things spread across the picture, each with its foot between two heights. */
function scatter(random: Random, count: number, [high, low]: [number, number], kinds: (typeof tree)[]): string[] {
  return Array.from({ length: count }, (_, at) => {
    const place = `translate(${((at + random()) * WIDTH) / count} ${between(random, high, low)})`;
    const pose = `rotate(${between(random, -9, 9)}) scale(${between(random, 0.7, 1.35)})`;
    return `<g transform="${place} ${pose}">${pick(random, kinds)(random)}</g>`;
  });
}

function hill(random: Random, level: number, fill: string): string {
  const height = (): number => level + between(random, -45, 30);
  const bends = [1, 2, 3, 4].map((bend) => `S${bend * 160 - 70} ${height()} ${bend * 160} ${height()}`);
  return `<path fill="${fill}" d="M0 ${height()}${bends.join("")}V${HEIGHT}H0Z"/>`;
}

function blobs(random: Random, y: number, spread: number, fill: () => string): string {
  const blob = (): string =>
    `<circle cx="${between(random, -spread, spread)}" cy="${y + between(random, -9, 9)}"
      r="${between(random, 8, 16)}" fill="${fill()}"/>`;
  return Array.from({ length: 6 }, blob).join("");
}

function cloud(random: Random): string {
  return blobs(random, 0, 32, () => colour(220, 30, between(random, 86, 100)));
}

function tree(random: Random): string {
  const hue = between(random, 10, 150);
  const crown = blobs(random, -36, 13, () => colour(hue, 55, between(random, 18, 50)));
  return `<path d="M-4 0L-2 -30H2L4 0Z" fill="#432"/>${crown}`;
}

function fir(random: Random): string {
  const fill = colour(between(random, 120, 180), 50, between(random, 12, 28));
  return `<path d="M0 -62L12 -38H6L17 -20H9L21 -4H3V4H-3V-4H-21L-9 -20H-17L-6 -38H-12Z" fill="${fill}"/>`;
}

function house(random: Random): string {
  const [half, wall] = [between(random, 15, 26), between(random, 22, 40)];
  return `<path d="M${-half} 0V${-wall}H${half}V0Z" fill="${anyColour(random, 68, 92)}"/>
    <path d="M${-half - 5} ${-wall}L${between(random, -9, 9)} ${-wall - 20}L${half + 5} ${-wall}Z"
      fill="${anyColour(random, 22, 45)}"/>
    <path d="M${between(random, -half + 2, -9)} 0v-16h8v16ZM${between(random, 2, half - 11)} ${5 - wall}h9v9h-9Z"
      fill="${anyColour(random, 10, 30)}"/>`;
}

function balloon(random: Random): string {
  return `<path d="M-11 -14L-4 4H4L11 -14" fill="none" stroke="#333"/><path d="M-5 3h10v8h-10Z" fill="#643"/>
    <ellipse cy="-26" rx="17" ry="20" fill="${anyColour(random, 30, 60)}"/>
    <ellipse cy="-26" rx="7" ry="20" fill="${anyColour(random, 65, 90)}"/>`;
}
