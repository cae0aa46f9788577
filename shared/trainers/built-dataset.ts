import { locate } from "../backends/blobs.ts";
import { balanceRow, countRow, newCensus, startBalancing } from "../balance/rebalance.ts";
import { UsageError } from "../errors.ts";
import { COLUMN_TYPES, datasetRow } from "../export/dataset-row.ts";
import { isShipped } from "../export/image-paths.ts";
import { readSidecar } from "../export/sidecar.ts";
import { UnreadableArchiveError } from "../files/errors.ts";
import { openImageRoot } from "../files/image-root.ts";
import { FILES } from "../layout/dataset-files.ts";
import { readReceipt } from "../layout/out-folder.ts";
import { inTier, TIER_RULES, type Tier } from "../layout/tiers.ts";
import type { Report } from "../report/report.ts";
import { isRejection } from "../sample/drop.ts";
import { EMBEDDED_ROOT, SYNTHETIC_ROOT } from "../sample/question.ts";
import type { CheckedImage, Verified } from "../sample/sample.ts";
import { digestBytes } from "../seeded.ts";
import type { Dataset, Example, Picture } from "./example.ts";

/** Trainers open files with Pillow, which neither turns a picture upright nor puts it on white as the teacher saw it. */
async function asTeacherSaw(bytes: Buffer, ending: string): Promise<Buffer> {
  const { sharp } = await import("../images/sharp.ts");
  const flat = sharp(bytes, { autoOrient: true, failOn: "none" }).flatten({ background: "white" });
  return (ending === "jpg" ? flat.jpeg({ quality: 95, chromaSubsampling: "4:4:4" }) : flat.png()).toBuffer();
}

/** A root that has moved since the run is no error while another one has the picture. */
function unlessGone(error: unknown): undefined {
  if (!(error instanceof UsageError) || error instanceof UnreadableArchiveError) throw error;
}

function pictureOf(image: CheckedImage, uid: string, locations: readonly string[]): Picture {
  const ending = /jpe?g$/i.test(image.mime ?? image.path) ? "jpg" : (image.mime?.split("/")[1] ?? "png");
  const roots = locations.map((location) => openImageRoot([location]));
  const lost = (problem: string): UsageError =>
    new UsageError(
      `${uid}: ${image.path} ${problem} ${locations.join(", ") || "any known folder"}. Pass --images with the pictures of "${image.root}" as they were in the run.`,
    );
  const changed = "is not the picture that the teacher saw, in";
  return {
    name: `${image.id}.${ending}`,
    async check() {
      let found = false;
      for (const root of roots) {
        const info = await root.stat(image.path).catch(unlessGone);
        if (info?.size === image.bytes) return;
        found ||= info !== undefined;
      }
      throw lost(found ? changed : "is not in");
    },
    async read() {
      for (const root of roots) {
        const bytes = await root.read(image.path).catch(unlessGone);
        if (bytes && digestBytes(bytes) === image.id) return image.mime ? bytes : asTeacherSaw(bytes, ending);
      }
      throw lost(changed);
    },
  };
}

/** A puzzle shows its parent photo, so it is tied to other puzzles cut from it and to rows that show it whole. */
function linksOf({ images, pairId, synthesis }: Verified): string[] {
  const paths = [...images.filter((image) => !isShipped(image)), ...(synthesis ? [synthesis.parent] : [])];
  return [
    ...images.map(({ id }) => id),
    ...paths.map(({ path }) => `path ${path}`),
    ...(pairId ? [`pair ${pairId}`] : []),
  ];
}

/** One tier of what `crosscot run` wrote. `images` are searched before the roots that the run had. */
export async function openBuilt(folder: string, report: Report, tier: Tier, images: string[]): Promise<Dataset> {
  const { balance, seed } = report.method;
  if (report.kept > 0 && report.tiers[tier] === 0) {
    throw new UsageError(`No row of ${folder} is in the tier "${tier}" (${TIER_RULES[tier]}). Try --tier all.`);
  }
  const roots = new Map(Object.entries((await readReceipt(folder, "run"))?.roots ?? {}));
  roots.set(
    SYNTHETIC_ROOT,
    report.images.tars.map((name) => locate(folder, name)),
  );
  roots.set(EMBEDDED_ROOT, [folder]);

  function exampleOf(sample: Verified): Example {
    const row = datasetRow(sample, []);
    return {
      id: sample.uid,
      turns: [
        { role: "user", text: row.question },
        { role: "assistant", text: row.answer },
      ],
      pictures: sample.images.map((image) =>
        pictureOf(image, sample.uid, [...(isShipped(image) ? [] : images), ...(roots.get(image.root) ?? [])]),
      ),
      links: async () => linksOf(sample),
      row: (embedded) => ({ ...row, images: embedded }),
    };
  }

  // The whole dataset is balanced already, and a second pass could only drop more of it.
  const census = report.tiers[tier] < report.kept ? newCensus() : undefined;
  if (census) for await (const sample of readSidecar(folder)) if (inTier(sample, tier)) countRow(census, sample);

  const leftOut: Dataset["leftOut"] = {};
  async function* examples(): AsyncGenerator<Example> {
    const balancer = census && startBalancing(structuredClone(census), balance, seed);
    let rows = 0;
    let dropped = 0;
    for await (const sample of readSidecar(folder)) {
      rows++;
      if (!inTier(sample, tier)) continue;
      const balanced = balancer ? balanceRow(balancer, sample) : sample;
      if (isRejection(balanced)) leftOut["to even out gold letters"] = ++dropped;
      else yield exampleOf(balanced);
    }
    if (rows === report.kept) return;
    throw new UsageError(`${locate(folder, FILES.samples)} has ${rows} of ${report.kept} rows. Copy the folder again.`);
  }
  return { name: report.name, seed, columns: { ...COLUMN_TYPES, images: { list: "image" } }, examples, leftOut };
}
