import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { checkDefencesAreOn } from "./controls.js";
import { pinSelf } from "./cores.js";
import { type Program, type Server, startServer } from "./processes.js";

export const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "firebreak-bench");

export interface Settings {
  readonly cores: readonly number[];
  readonly rounds: number;
  readonly seconds: number;
  readonly minutes: number;
}

export interface Rig {
  readonly upstream: Server;
  readonly firebreak: Server;
  /** Starts another proxy on Firebreak's core. */
  start(program: Program): Promise<Server>;
  /** Starts another gateway there, which has served nothing but the check of its defences. */
  startFirebreak(store?: "disk" | "memory"): Promise<Server>;
}

export function pathOf(file: string): string {
  return fileURLToPath(new URL(file, import.meta.url));
}

/** A server of this folder, which takes its port first. */
export function benchProgram(file: string, ...args: string[]): Program {
  return { cwd: pathOf("."), commandFor: (port) => [process.execPath, "--import", "tsx", file, port, ...args] };
}

function firebreakProgram(upstream: string, ...flags: string[]): Program {
  const serve = [pathOf("../dist/cli/main.js"), "serve", "--policy", "balanced", "--upstream", `${upstream}/v1`];
  return {
    cwd: pathOf("."),
    commandFor: (port) => [process.execPath, ...serve, ...flags, "--port", port, "--admin-port", "0"],
  };
}

export function pinning({ cores }: Settings): string {
  return cores.length === 0 ? "not pinned (no taskset)" : "pinned to one core";
}

/** Runs `work` against a new gateway. The proxies get the last core, and the client and the upstream the others. */
export async function withRig<T>({ cores }: Settings, work: (rig: Rig) => Promise<T>): Promise<T> {
  if (cores.length > 1) pinSelf(cores.slice(0, -1));
  const upstream = await startServer(benchProgram("upstream.ts"));
  const servers = [upstream];
  // The temporary folder is often in memory, and the store must meet a disk.
  mkdirSync(CACHE, { recursive: true });
  const scratch = mkdtempSync(join(CACHE, "stores-"));
  const start = async (program: Program): Promise<Server> => {
    const server = await startServer(program, cores.at(-1));
    servers.push(server);
    return server;
  };
  const startFirebreak = async (store = "disk"): Promise<Server> => {
    const dataDir = join(scratch, String(servers.length));
    const firebreak = await start(firebreakProgram(upstream.origin, "--store", store, "--data-dir", dataDir));
    await checkDefencesAreOn(firebreak);
    return firebreak;
  };
  try {
    return await work({ upstream, firebreak: await startFirebreak(), start, startFirebreak });
  } finally {
    await Promise.all(servers.map((server) => server.stop()));
    rmSync(scratch, { recursive: true, force: true });
  }
}
