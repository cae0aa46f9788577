// `npm run bench [name...]`: every benchmark, or those named, one after the other.
import { execFileSync } from "node:child_process";
import { cpus } from "node:os";
import { join } from "node:path";

const ALL = [
  "calls",
  "scale",
  "quota",
  "commands",
  "handlers",
  "decontamination",
  "synthesis",
  "clean",
  "ingest",
  "files",
  "teaching",
  "export",
  "aws-cost",
  "faults",
];

console.log(`${cpus().length} cores of ${cpus()[0].model}, Node ${process.versions.node}`);
for (const name of process.argv.length > 2 ? process.argv.slice(2) : ALL) {
  console.log(`\n## ${name}\n`);
  execFileSync(process.execPath, [join(import.meta.dirname, `${name}.ts`)], { stdio: "inherit" });
}
