import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";
import { freePort } from "./port.js";

export const SECRET = "a secret that only the tests ever use";
export const hasRedis = spawnSync("redis-server", ["--version"]).status === 0;

/** Vitest's global setup: Redis tests are never skipped in silence, and never in CI. */
export function setup() {
  if (hasRedis) return undefined;
  if (process.env.CI === "true") throw new Error("CI must run the Redis tests. Install redis-server 7 or later.");
  return () => console.warn("The Redis tests were SKIPPED: redis-server is not on PATH. Install version 7 or later.");
}

function ready(child) {
  let log = "";
  return new Promise((resolve, reject) => {
    child.stdout.on("data", (chunk) => {
      log += chunk;
      if (/ready to accept connections/i.test(log)) resolve();
    });
    child.once("error", reject).once("exit", () => reject(new Error(`redis-server ended:\n${log}`)));
  });
}

/** A redis-server on loopback. `flags(port)` adds to its command line. The caller must `stop` it. */
export async function startRedis(flags = (_port) => []) {
  const port = await freePort();
  const dir = await mkdtemp(join(tmpdir(), "firebreak-redis-"));
  let child = null;
  const server = {
    port,
    url: `redis://127.0.0.1:${port}`,
    signal: (name) => child.kill(name),
    async start() {
      const args = ["--port", port, "--bind", "127.0.0.1", "--dir", dir, "--save", "", ...flags(port)];
      child = spawn("redis-server", args.map(String), { stdio: ["ignore", "pipe", "inherit"] });
      await ready(child);
    },
    async kill() {
      if (child.kill("SIGKILL")) await once(child, "exit");
    },
    async stop() {
      await server.kill();
      await rm(dir, { recursive: true, force: true });
    },
    /** One command on a connection of its own. Strings come back as buffers. */
    async call(...command) {
      const client = new Redis(port, "127.0.0.1");
      return client.callBuffer(...command).finally(() => client.disconnect());
    },
  };
  await server.start();
  return server;
}

/** Three primaries. The URL names two, so a client must find the third. */
export async function startCluster() {
  const nodes = [];
  for (const slots of [
    [0, 5460],
    [5461, 10922],
    [10923, 16383],
  ]) {
    const bus = await freePort();
    const node = await startRedis(() => ["--cluster-enabled", "yes", "--cluster-port", bus]);
    await node.call("cluster", "addslotsrange", ...slots);
    for (const other of nodes) await other.call("cluster", "meet", "127.0.0.1", node.port, bus);
    nodes.push(node);
  }
  for (const node of nodes) {
    while (!String(await node.call("cluster", "info")).includes("cluster_state:ok")) await sleep(100);
  }
  return {
    nodes,
    url: `redis+cluster://127.0.0.1:${nodes[0].port},127.0.0.1:${nodes[1].port}`,
    stop: () => Promise.all(nodes.map((node) => node.stop())),
  };
}
