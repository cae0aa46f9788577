import { pMapIterable } from "p-map";
import { blobs, locate } from "../backends/blobs.ts";
import { localBackend, localHome } from "../backends/local/local-backend.ts";
import { puzzleCount } from "../config/puzzle-count.ts";
import type { Config, SyntheticConfig } from "../config/schema.ts";
import { DigestMap } from "../digest-map.ts";
import { UsageError } from "../errors.ts";
import { SYNTH_FILES } from "../layout/dataset-files.ts";
import { openOutFolder } from "../layout/out-folder.ts";
import { describeMethod, type Method } from "../report/method.ts";
import { goldText, PHOTOS_ROOT, type Question } from "../sample/question.ts";
import { digest } from "../seeded.ts";
import { GIVE_UP_AFTER, makePuzzle, type PuzzleContext, shortfallMessage } from "../synthetic/make-puzzle.ts";
import { type Family, type PuzzleOrder, puzzleOrders } from "../synthetic/orders.ts";
import { THREADS } from "../threads.ts";
import { imageChecker } from "./check-image.ts";
import { countRefused, listPhotos, photoChecker, photoLoader, type RefusedPhotos } from "./parent-photos.ts";
import { planRun } from "./plan-run.ts";

export type SynthOptions = {
  /** A folder, here or on S3. */
  out: string;
  onProgress?: (text: string) => void;
};

export type SynthReport = {
  format: 1;
  seed: number;
  /** Of the photos, for the card of a dataset that uses these puzzles. */
  license: string | null;
  /** What the photos were checked against. */
  decontamination: Method["decontamination"];
  /** An abstention pair is one puzzle and two questions. */
  puzzles: number;
  questions: number;
  images: number;
  /** `contaminated` and `unreadable` count only photos that a puzzle was to be cut from. */
  photos: { found: number; used: number; contaminated: number; unreadable: number };
};

/** Writes the config's puzzles to `out` as native rows, with their pictures. It calls no model. */
export async function synthesize(config: Config, { out, onProgress }: SynthOptions): Promise<SynthReport> {
  const { synthetic: settings, seed } = config;
  const wanted = puzzleCount(settings);
  if (!settings || wanted === 0) {
    throw new UsageError("synthetic: no puzzle is asked for. Set a count for jigsaw, mirb_jigsaw or correspondence.");
  }
  const folder = openOutFolder(out, "synth", SYNTH_FILES.report);
  await folder.claim([SYNTH_FILES.rows]);
  const run = await planRun(config, {}, localHome(config), { onProgress });
  const photos = await listPhotos(run);
  const tally = { found: photos.length, used: 0, contaminated: 0, unreadable: 0 };
  const report: SynthReport = {
    format: 1,
    seed,
    license: settings.license ?? null,
    decontamination: describeMethod(run).decontamination,
    puzzles: 0,
    questions: 0,
    images: 0,
    photos: tally,
  };
  const refused: RefusedPhotos = {};
  const shortfall = (): string =>
    shortfallMessage({ ...countRefused(refused), wanted, made: report.puzzles, photos: tally.found });
  const isNew = novelty();

  const { state } = localBackend(config);
  const loadPhoto = photoLoader(run, photoChecker(imageChecker(run, state), refused));

  async function* rows(puzzles: AsyncIterable<Question[]>): AsyncGenerator<string> {
    for await (const questions of puzzles) {
      // A puzzle that came out twice counts once, and so towards the shortfall.
      if (!questions.every(({ stem, options, images }) => isNew(stem, options, images))) continue;
      report.puzzles++;
      report.questions += questions.length;
      report.images += new Set(questions.flatMap(({ images }) => images.map(({ path }) => path))).size;
      if (isNew("used", questions[0]?.synthesis?.parent.path)) tally.used++;
      onProgress?.(`Made ${report.puzzles} of ${wanted} puzzles`);
      yield questions.map((question) => `${JSON.stringify(nativeRow(question))}\n`).join("");
    }
    if (report.puzzles === 0) throw new UsageError(shortfall());
  }

  try {
    await blobs.write(locate(out, SYNTH_FILES.rows), rows(writePuzzles(settings, { seed, photos, loadPhoto }, out)));
  } finally {
    state.close();
  }
  if (report.puzzles < wanted) throw new UsageError(`${shortfall()} Those are in ${locate(out, SYNTH_FILES.rows)}.`);
  Object.assign(tally, countRefused(refused));
  await folder.finish(`${JSON.stringify(report, null, 2)}\n`, { photos: run.roots[PHOTOS_ROOT] });
  return report;
}

/** Makes puzzles on every core and writes their pictures. Gives their questions in the order of the orders. */
async function* writePuzzles(
  settings: SyntheticConfig,
  context: PuzzleContext,
  out: string,
): AsyncGenerator<Question[]> {
  const failures = new Map<Family, number>();
  const isGivenUp = (family: Family): boolean => failures.get(family) === GIVE_UP_AFTER;

  async function write(order: PuzzleOrder): Promise<{ family: Family; questions?: Question[] }> {
    const puzzle = isGivenUp(order.family) ? undefined : await makePuzzle(order, context);
    await Promise.all(puzzle?.files.map(({ path, bytes }) => blobs.write(locate(out, path), bytes)) ?? []);
    return { family: order.family, questions: puzzle?.questions };
  }

  const results = pMapIterable(puzzleOrders(settings, context.seed), write, { concurrency: THREADS * 4 });
  for await (const { family, questions } of results) {
    if (isGivenUp(family)) continue;
    failures.set(family, questions ? 0 : (failures.get(family) ?? 0) + 1);
    if (questions) yield questions;
  }
}

/** A test that is true the first time that it sees some values, in 12 bytes for each. */
function novelty(): (...values: unknown[]) => boolean {
  const seen = new DigestMap();
  return (...values) => {
    const key = digest(...values);
    if (seen.get(key)) return false;
    seen.set(key, 1);
    return true;
  };
}

function nativeRow(question: Question): Record<string, unknown> {
  return {
    id: question.uid,
    images: question.images.map(({ path }) => path),
    question: question.stem,
    options: question.options,
    gold: goldText(question.gold),
    category: question.category,
    source: question.source,
    task_family: question.taskFamily,
    pair_id: question.pairId ?? null,
    parent: question.synthesis?.parent.path,
    parameters: question.synthesis?.parameters,
  };
}
