import { clearLine, cursorTo } from "node:readline";

// A closed terminal must not kill a run that is finishing its calls in flight.
process.stderr.on("error", () => {});
// Nor is a reader that has seen enough, such as `head`, a failure.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

const terminal = process.stderr.isTTY;
let shown = "";
let shownAt = Date.now();

/** Shows how far a command has got: in place on a terminal, and as a line every few seconds in a log. */
export function progress(text: string): void {
  if (text === shown || Date.now() - shownAt < (terminal ? 100 : 5000)) return;
  clearProgress();
  process.stderr.write(terminal ? text.slice(0, process.stderr.columns - 1) : `${text}\n`);
  shown = text;
  shownAt = Date.now();
}

function clearProgress(): void {
  if (!terminal || !shown) return;
  clearLine(process.stderr, 0);
  cursorTo(process.stderr, 0);
  shown = "";
}

/** A line on stderr that stays. */
export function notice(text: string): void {
  clearProgress();
  process.stderr.write(`${text}\n`);
}

/** A command's result, on stdout. */
export function result(text: string): void {
  clearProgress();
  process.stdout.write(`${text}\n`);
}
