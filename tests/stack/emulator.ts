import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, openSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { freePort } from "../helpers/free-port.ts";
import { pythonWith } from "../helpers/python.ts";

/** The emulator at `AWS_ENDPOINT_URL`, or else MiniStack on loopback. Sets that variable, and returns how to stop. */
export async function startEmulator(folder) {
  if (process.env.AWS_ENDPOINT_URL) return async () => {};
  const python = pythonWith("ministack", ["ministack==1.4.21"]);
  const port = await freePort();
  const log = join(folder, "ministack.log");
  const output = openSync(log, "w");
  mkdirSync(join(folder, "tmp"));
  // Its Lambdas inherit this environment, so it must hold no model's key. They run the first `node` on the PATH.
  const env = {
    PATH: [dirname(process.execPath), process.env.PATH].join(delimiter),
    TMPDIR: join(folder, "tmp"),
    AWS_EC2_METADATA_DISABLED: "true",
    BIND_HOST: "127.0.0.1",
    MINISTACK_HOST: "127.0.0.1",
    GATEWAY_PORT: String(port),
    LAMBDA_EXECUTOR: "local",
    SFTP_ENABLED: "0",
    IOT_MTLS_ENABLED: "0",
    SFN_WAIT_SCALE: "0.2",
  };
  const server = spawn(python, ["-m", "ministack"], { env, stdio: ["ignore", output, output], detached: true });
  const exited = once(server, "exit");
  const endpoint = `http://127.0.0.1:${port}`;
  while (!(await fetch(`${endpoint}/_ministack/health`).catch(() => undefined))?.ok) {
    if (server.exitCode !== null) throw new Error(`MiniStack did not start. See ${log}`);
    await sleep(200);
  }
  process.env.AWS_ENDPOINT_URL = endpoint;
  return async () => {
    // The whole group, since its Lambdas are its children.
    process.kill(-server.pid, "SIGKILL");
    await exited;
  };
}
