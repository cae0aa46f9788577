import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { scratch } from "../helpers/folders.ts";
import { freePort } from "../helpers/free-port.ts";
import { gguf, installed, run, TOOL_ENV, weights } from "./install.ts";

/** Starts a server that is stopped when the test ends, and waits until `readyPath` answers. */
async function serve(program, args, { port, readyPath = "/health", env = {} }) {
  const child = spawn("nice", [program, ...args.map(String)], { env: { ...TOOL_ENV, HF_HUB_OFFLINE: "1", ...env } });
  let log = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (bytes) => (log += bytes));
  const ended = once(child, "exit");
  const stop = async () => {
    child.kill();
    await ended;
  };
  onTestFinished(stop);
  const origin = `http://127.0.0.1:${port}`;
  const isReady = async () => {
    if (child.exitCode !== null) throw new Error(`${program} ended:\n${log}`);
    return (await fetch(origin + readyPath).catch(() => undefined))?.ok;
  };
  await vi.waitUntil(isReady, { timeout: 300_000, interval: 200 });
  return { origin, url: `${origin}/v1`, port, stop };
}

export async function startLlama(model, args = [], port = undefined) {
  port ??= await freePort();
  const [file, projector] = gguf(model);
  const files = ["--model", file, ...(projector ? ["--mmproj", projector] : [])];
  const small = ["--threads", 1, "--parallel", 1, "--ctx-size", 1024, "--no-warmup"];
  const where = ["--host", "127.0.0.1", "--port", port, "--offline", "--metrics"];
  const server = await serve(installed("llama", "llama-server"), [...files, ...small, ...where, ...args], { port });
  /** One of the server's own counters, such as `tokens_predicted_total`. */
  const metric = async (name) => {
    const text = await (await fetch(`${server.origin}/metrics`)).text();
    return Number(new RegExp(`^llamacpp:${name} (\\S+)`, "m").exec(text)[1]);
  };
  return { ...server, metric };
}

/** Ollama with one model, which it calls `local`. */
export async function startOllama(model, contextTokens) {
  const [port, home, ollama] = [await freePort(), scratch(), installed("ollama", "ollama")];
  const env = {
    HOME: home,
    OLLAMA_CONTEXT_LENGTH: String(contextTokens),
    OLLAMA_HOST: `127.0.0.1:${port}`,
    OLLAMA_NO_CLOUD: "1",
  };
  const modelfile = [...gguf(model).map((file) => `FROM ${file}`), "PARAMETER num_thread 1"];
  writeFileSync(join(home, "Modelfile"), modelfile.join("\n"));
  const server = await serve(ollama, ["serve"], { port, readyPath: "/api/version", env });
  run(ollama, ["create", "local"], { cwd: home, env: { ...TOOL_ENV, ...env } });
  return server;
}

export async function startTransformers(model) {
  const port = await freePort();
  const args = ["serve", weights(model), "--host", "127.0.0.1", "--port", port, "--dtype", "bfloat16"];
  return serve(installed("python", "transformers"), [...args, "--device", "cpu"], { port });
}
