import { globSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { expect, it } from "vitest";

const SHARED = join(import.meta.dirname, "../../shared");

/** Lowest first. The linter finds cycles between files, but not between folders, nor those of types alone. */
const LAYERS = `backends sample config files images layout teaching balance synthetic solver sources decontamination
  models report export cleaning trainers run planning cloud`.split(/\s+/);

it("keeps each folder of shared/ to importing those below it", () => {
  const layerOf = (path) => LAYERS.indexOf(path.split(sep)[0]);
  const files = globSync("*/**/*.ts", { cwd: SHARED });
  const upward = files.flatMap((file) =>
    [...readFileSync(join(SHARED, file), "utf8").matchAll(/(?:from |import\()"(\.[^"]+)"/g)]
      .map(([, path]) => join(dirname(file), path))
      .filter((target) => layerOf(target) > layerOf(file) || target === "index.ts")
      .map((target) => `${file} imports ${target}`),
  );
  expect(new Set(files.map((file) => file.split(sep)[0]))).toEqual(new Set(LAYERS));
  expect(upward).toEqual([]);
});
