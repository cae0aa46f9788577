import { locate, readJson } from "../backends/blobs.ts";
import type { SourceConfig } from "../config/schema.ts";
import { FILES } from "../layout/dataset-files.ts";
import type { Method } from "../report/method.ts";
import { foldersAround } from "../sources/image-roots.ts";

type Licensed = { license?: string | null };

/** A source's `license` and, if crosscot wrote that source, those of its inputs. Null if none is stated. */
export async function statedLicenses(source: SourceConfig): Promise<string | null> {
  const inputs = (await Promise.all(foldersAround(source).map(inputsOf))).flat();
  const stated = new Set([source, ...inputs].flatMap(({ license }) => license?.split("; ") ?? []));
  if (stated.size === 0) return null;
  if (!source.license && inputs.some(({ license }) => !license)) stated.add("partly not stated");
  return [...stated].join("; ");
}

async function inputsOf(folder: string): Promise<Licensed[]> {
  // Most sources have no report, or another tool's, and a pull may happen on a machine that lacks them.
  const [built, puzzles] = await Promise.all([
    readJson<{ method?: Partial<Method> }>(locate(folder, FILES.report)).catch(() => undefined),
    readJson<Licensed>(locate(folder, "synth-report.json")).catch(() => undefined),
  ]);
  return [built?.method?.sources, built?.method?.synthetic, puzzles].flat().filter((input) => input != null);
}
