import { execFile, execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { DUMMY_ENV } from "../tests/helpers/dummy-env.ts";
import { PYTHON_ENV } from "../tests/helpers/python.ts";

const ROOT = resolve(import.meta.dirname, "..");

/** Node cannot read a child's resource use, and Python is here for the peers anyway. */
const TIMER = `
import json, os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=sys.stderr).pid, 0)
print(json.dumps({"wallS": time.perf_counter() - start, "cpuS": usage.ru_utime + usage.ru_stime, "peakMb": usage.ru_maxrss / 1024}))
sys.exit(os.waitstatus_to_exitcode(status))`;

function timed(command, { cwd = undefined, env = {} } = {}) {
  const options = { cwd, env: { ...PYTHON_ENV, ...DUMMY_ENV, ...env }, maxBuffer: 2 ** 30 };
  return ["python3", ["-c", TIMER, ...command], { ...options, stdio: "pipe" }];
}

/** A command's wall seconds, CPU seconds with its children's, and the peak memory of its largest process. */
export function measureSync(command, options = {}) {
  return JSON.parse(execFileSync(...timed(command, options)));
}

/** The same with its output, for a command that calls a server in this process. */
export async function measure(command, options = {}) {
  const { stdout, stderr } = await promisify(execFile)(...timed(command, options));
  return { ...JSON.parse(stdout), output: stderr };
}

/** Of several runs, the one with the median CPU time. */
export function medianOf(runs) {
  return runs.toSorted((a, b) => a.cpuS - b.cpuS)[runs.length >> 1];
}

export async function median(times, run) {
  const runs = [];
  while (runs.length < times) runs.push(await run());
  return medianOf(runs);
}

let built = false;

/** The command line of the built CLI, as a user who has installed it runs it. */
export function crosscot(...args) {
  if (!built) execFileSync("npm", ["run", "--silent", "build"], { cwd: ROOT, stdio: "inherit" });
  built = true;
  return [process.execPath, join(ROOT, "dist/cli/bin.cjs"), ...args];
}

const folders = [];
process.on("exit", () => {
  for (const folder of folders) rmSync(folder, { recursive: true, force: true });
});

/** A folder that is removed when the process ends. */
export function benchFolder() {
  folders.push(mkdtempSync(join(tmpdir(), "crosscot-bench-")));
  return folders.at(-1);
}

export function megabytesIn(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.reduce((sum, file) => sum + statSync(join(file.parentPath, file.name)).size, 0) / 1e6;
}

export function printTable(header, rows) {
  const lines = [header, header.map((_, column) => (column === 0 ? "---" : "--:")), ...rows];
  console.log(`${lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n")}\n`);
}
