import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { sum } from "./statistics.js";

const START_TIMEOUT_MS = 180_000;
const KEPT_ERROR_LENGTH = 2000;
/** 127.0.0.1 and the listening state, as Linux's socket tables write them. */
const LOOPBACK = "0100007F";
const LISTENING = "0A";

export interface Program {
  readonly commandFor: (port: string) => string[];
  readonly env?: Readonly<Record<string, string>>;
  readonly cwd?: string;
  readonly healthPath?: string;
  /** What every request to it must carry. */
  readonly headers?: Readonly<Record<string, string>>;
}

export interface Server extends Pick<Program, "headers"> {
  readonly origin: string;
  readonly pid: number;
  stop(): Promise<void>;
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

function isRunning(child: ChildProcess): boolean {
  return child.exitCode === null && child.signalCode === null;
}

async function becomesHealthy(url: string, child: ChildProcess): Promise<boolean> {
  const deadline = Date.now() + START_TIMEOUT_MS;
  while (isRunning(child) && Date.now() < deadline) {
    const response = await fetch(url).catch(() => undefined);
    if (response?.ok) return true;
    await sleep(100);
  }
  return false;
}

function listensBeyondLoopback(port: number): boolean {
  return ["/proc/net/tcp", "/proc/net/tcp6"]
    .filter((file) => existsSync(file))
    .flatMap((file) => readFileSync(file, "utf8").split("\n"))
    .some((line) => {
      const [, host, hexPort = "", , , state] = line.trim().split(/[:\s]+/);
      return state === LISTENING && Number.parseInt(hexPort, 16) === port && host !== LOOPBACK;
    });
}

/** Starts a server that ends with this process at the latest. Its children share `core`. Its log is discarded. */
export async function startServer(program: Program, core?: number): Promise<Server> {
  const { commandFor, cwd, headers, healthPath = "/healthz" } = program;
  const port = await freePort();
  const [command, ...args] = [...(core === undefined ? [] : ["taskset", "-c", String(core)]), ...commandFor(`${port}`)];
  // The operator's settings, keys and proxies must neither change what is measured nor reach a peer.
  const env = { PATH: process.env.PATH, ...program.env };
  const child = spawn(command as string, args, { env, cwd, stdio: ["ignore", "ignore", "pipe"] });
  let errors = "";
  const keep = (text: unknown): void => {
    errors = `${errors}${text}`.slice(-KEPT_ERROR_LENGTH);
  };
  child.on("error", keep).stderr.on("data", keep);
  const kill = (): boolean => child.kill("SIGKILL");
  process.once("exit", kill);
  const stop = async (): Promise<void> => {
    process.off("exit", kill);
    if (isRunning(child) && kill()) await once(child, "exit");
  };

  const origin = `http://127.0.0.1:${port}`;
  const healthy = await becomesHealthy(origin + healthPath, child);
  if (healthy && !listensBeyondLoopback(port)) return { origin, headers, pid: child.pid as number, stop };
  await stop();
  throw new Error(`${child.spawnargs.join(" ")} ${healthy ? "listens beyond loopback" : `did not start:\n${errors}`}`);
}

/** A server's process and all its descendants. */
function familyOf(pid: number): number[] {
  const children = readdirSync(`/proc/${pid}/task`).flatMap((task) =>
    readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").split(" ").filter(Boolean),
  );
  return [pid, ...children.flatMap((child) => familyOf(Number(child)))];
}

/** User and system time of a server and its descendants, ended ones too. Linux counts it in hundredths of a second. */
export function cpuMs({ pid }: Server): number {
  const times = (id: number): string[] => (readFileSync(`/proc/${id}/stat`, "utf8").split(") ")[1] ?? "").split(" ");
  return 10 * sum(familyOf(pid).flatMap((id) => times(id).slice(11, 15).map(Number)));
}

/**
 * Of a server and its descendants. Pages that they share count once for each. `RssAnon` leaves out mapped files, which
 * the system takes back when it needs room.
 */
export function residentMegabytes({ pid }: Server, kind: "VmRSS" | "RssAnon" | "RssFile" = "VmRSS"): number {
  const kilobytes = (id: number): number =>
    Number(new RegExp(`${kind}:\\s+(\\d+)`).exec(readFileSync(`/proc/${id}/status`, "utf8"))?.[1]);
  return sum(familyOf(pid).map(kilobytes)) / 1024;
}
