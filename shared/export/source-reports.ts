import { locate, readJson } from "../backends/blobs.ts";
import type { SourceConfig } from "../config/schema.ts";
import { FILES, SYNTH_FILES } from "../layout/dataset-files.ts";
import type { Method } from "../report/method.ts";
import { foldersAround } from "../sources/image-roots.ts";

/** What a `run` says of its method, or a `synth` of its photos. */
type SourceReport = Partial<Method> & Licensed;
type Licensed = { license?: string | null };

/** The reports that lie with a source, if crosscot wrote it. */
export async function reportsOf(source: SourceConfig): Promise<SourceReport[]> {
  // Most sources have no report, or another tool's, and a pull may happen on a machine that lacks them.
  const read = <T>(folder: string, file: string) => readJson<T>(locate(folder, file)).catch(() => undefined);
  const reports: (SourceReport | undefined)[] = [];
  for (const folder of foldersAround(source)) {
    reports.push(
      (await read<{ method?: Method }>(folder, FILES.report))?.method,
      await read(folder, SYNTH_FILES.report),
    );
  }
  return reports.filter((report) => report != null);
}

/** A source's `license` and, if crosscot wrote that source, those of its inputs. Null if none is stated. */
export async function statedLicenses(source: SourceConfig): Promise<string | null> {
  const inputs = (await reportsOf(source)).flatMap((report): Licensed[] =>
    report.sources ? [report.sources, report.synthetic ?? []].flat() : [report],
  );
  const stated = new Set([source, ...inputs].flatMap(({ license }) => license?.split("; ") ?? []));
  if (stated.size === 0) return null;
  if (!source.license && inputs.some(({ license }) => !license)) stated.add("partly not stated");
  return [...stated].join("; ");
}
