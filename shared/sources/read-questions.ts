import { count } from "../figures.ts";
import { LIMITS } from "../limits.ts";
import { isRejection, type Rejection } from "../sample/drop.ts";
import { asksForImage } from "../teaching/gold.ts";
import { quoted } from "../teaching/plain-text.ts";
import { malformed, scalarText } from "./fields.ts";
import { backReference } from "./follow-up.ts";
import { withoutPlaceholders } from "./placeholders.ts";
import type { Parts } from "./read-parts.ts";
import { layOut, type Reading, readTurn } from "./read-turn.ts";

/** A turn as a question about the record's first `imageCount` pictures. */
export type TurnQuestion = Reading & { imageCount: number };

/** What contrastive_caption may call the picture of its last turn, as a gold or at the end of "What is in the". */
const LAST_IMAGE = /\bthe (?:(?:last|final|end) image(?: \w+ the (?:series|sequence))?|image)\W*$/i;
const TOO_LONG = malformed(`its text is over ${LIMITS.rowBytes / 2 ** 20} MB`);
const SELECTS = /\bcaption\b|\bwhich (?:image|picture)/i;
const IMAGE_BY_PLACE =
  /\b(?:image|picture|photo)s? #?\d|\b(?:first|second|third|fourth|left|right) (?:image|picture|photo|one)/i;

/** One question or rejection a turn. `contrastive` is for Mantis's contrastive_caption. */
export function readQuestions(parts: Parts, contrastive: boolean): (TurnQuestion | Rejection)[] {
  const shown = new Set<number>();
  const turns = parts.turns.map((turn) => {
    const shownBefore = shown.size;
    // JSON is measured as it is read. Tables and Parquet cannot be, since their rows may hold pictures.
    const size = [turn.question, scalarText(turn.gold) ?? "", ...parts.options].reduce(
      (sum, text) => sum + text.length,
      0,
    );
    const layout = size > LIMITS.rowBytes ? TOO_LONG : layOut(turn, parts.options, shown);
    return { ...turn, layout, shownBefore, shownAfter: shown.size };
  });
  const total = parts.images.length;
  const mismatch = placeholderMismatch(shown, total);

  return turns.map(({ question, gold, layout, shownBefore, shownAfter }, index) => {
    if (isRejection(layout)) return layout;
    // A turn is not about the pictures that later turns bring.
    const imageCount = shown.size > 0 ? shownAfter : total;
    const unfit = mismatch ?? imageCountProblem(imageCount);
    if (unfit) return unfit;

    const goldText = scalarText(gold) ?? "";
    const naming = SELECTS.test(question) ? goldText : withoutPlaceholders(question).trim();
    if (contrastive && LAST_IMAGE.test(naming)) {
      return { reason: "unreliable_gold", detail: 'contrastive_caption says "the last image" whichever one it means' };
    }
    const reading = readTurn(layout, gold, imageCount);
    if (isRejection(reading)) return reading;
    if (index > 0) {
      // Where a turn brings pictures of its own, "the first image" may count from either start.
      const place = shownBefore > 0 && shownAfter > shownBefore ? imageByPlace(question, goldText, reading) : undefined;
      const words = place ?? backReference(contrastive ? (reading.stem.split("\n")[0] ?? "") : reading.stem);
      if (words) return { reason: "not_self_contained", detail: `${quoted(words)} needs the earlier turns` };
    }
    return { ...reading, imageCount };
  });
}

/** The words by which a turn or its gold names a picture by its place. */
function imageByPlace(question: string, goldText: string, { stem, options, gold }: Reading): string | undefined {
  const isNumberedOption = gold.kind === "option" && /^\d+$/.test(options[gold.index] ?? "") && asksForImage(stem);
  return gold.kind === "image" || isNumberedOption ? goldText : IMAGE_BY_PLACE.exec(`${question} ${goldText}`)?.[0];
}

function placeholderMismatch(shown: Set<number>, total: number): Rejection | undefined {
  if (shown.size === 0) return undefined;
  const stray = [...shown].find((number) => number < 1 || number > total);
  if (shown.size === total && stray === undefined) return undefined;
  const placeholders = shown.size === total ? `a placeholder for image ${stray}` : count(shown.size, "placeholder");
  return { reason: "placeholder_mismatch", detail: `it has ${placeholders} and ${count(total, "image")}` };
}

function imageCountProblem(images: number): Rejection | undefined {
  if (images < 2) return { reason: "single_image", detail: `it has ${count(images, "image")}, and needs at least 2` };
  if (images <= LIMITS.imagesPerSample) return undefined;
  return { reason: "too_many_images", detail: `it has ${images} images, and the limit is ${LIMITS.imagesPerSample}` };
}
