import { defineConfig } from "vitest/config";
import { DUMMY_ENV } from "./tests/helpers/dummy-env.ts";

function suite(name: string, timeoutMs: number, fileParallelism = true) {
  return {
    test: {
      name,
      env: DUMMY_ENV,
      fileParallelism,
      include: [`tests/${name}/**/*.test.ts`],
      testTimeout: timeoutMs,
      hookTimeout: timeoutMs,
    },
  };
}

export default defineConfig({
  test: {
    projects: [
      suite("quick", 120_000),
      suite("stack", 900_000, false),
      suite("corpus", 900_000),
      suite("package", 900_000),
      suite("real", 3_600_000, false),
    ],
  },
});
