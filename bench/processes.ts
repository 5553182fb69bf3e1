import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

const START_TIMEOUT_MS = 20_000;

/** The cores that this process may use; none where there is no taskset. */
export function usableCores(): number[] {
  const { status, stdout } = spawnSync("taskset", ["-cp", String(process.pid)], { encoding: "utf8" });
  if (status !== 0) return [];
  return stdout
    .slice(stdout.lastIndexOf(":") + 1)
    .split(",")
    .flatMap((range) => {
      const [first = 0, last = first] = range.split("-").map(Number);
      return Array.from({ length: last - first + 1 }, (_, at) => first + at);
    });
}

/** Moves this process, and those that it starts from now on, to `cores`. */
export function pinSelf(cores: readonly number[]): void {
  spawnSync("taskset", ["-acp", cores.join(","), String(process.pid)]);
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

async function untilHealthy(origin: string, child: ChildProcess): Promise<void> {
  const deadline = Date.now() + START_TIMEOUT_MS;
  while (child.exitCode === null && Date.now() < deadline) {
    const response = await fetch(`${origin}/healthz`).catch(() => undefined);
    if (response?.ok) return;
    await sleep(100);
  }
  throw new Error(`${child.spawnargs.join(" ")} did not start`);
}

/** Starts a Node server that ends with this process, and returns its origin. Its log is written, and discarded. */
export async function startServer(argsFor: (port: string) => string[], core?: number): Promise<string> {
  const port = await freePort();
  const args = argsFor(String(port));
  // The operator's own settings must not change what is measured.
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("FIREBREAK_")));
  const [command, ...pinning] =
    core === undefined ? [process.execPath] : (["taskset", "-c", String(core), process.execPath] as const);
  const child = spawn(command as string, [...pinning, ...args], { env, stdio: ["ignore", "ignore", "inherit"] });
  child.unref();
  process.once("exit", () => child.kill());
  const origin = `http://127.0.0.1:${port}`;
  await untilHealthy(origin, child);
  return origin;
}
