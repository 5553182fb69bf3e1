import { type ChildProcess, fork } from "node:child_process";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { GatewayError, messageOf } from "../../errors.js";
import type { Reading, Scores } from "../types.js";
import type { Job, PieceJob, Redaction, WorkerReply } from "./types.js";

interface Waiter {
  readonly stall: NodeJS.Timeout;
  resolve(result: Reading | Scores | string): void;
  reject(error: Error): void;
}

/**
 * How long a job may go without reporting progress. Its total time has no limit, since a large file or a slow model
 * may take long.
 */
export const STALL_MS = 60_000;

/** Flags that name the parent's program or its debug port. */
const PARENT_ONLY = /^(?:-e|-p|-pe|--eval|--print|--input-type|--inspect[\w-]*|--test[\w-]*|--watch[\w-]*)(?:=|$)/;

export function sentinelFailed(reason: string): GatewayError {
  return new GatewayError("sentinel_failed", `The sentinel could not scan the text: ${reason}`);
}

/** A child process that is started when a job needs it. A thread will not do: onnxruntime loads once a process. */
export class Lane {
  #child: ChildProcess | undefined;
  #nextId = 0;
  #heardAt = 0;
  readonly #waiters = new Map<number, Waiter>();

  constructor(
    private readonly entry: URL,
    private readonly args: readonly string[] = [],
  ) {}

  run(job: Job): Promise<Reading>;
  run(job: PieceJob): Promise<Scores>;
  run(job: Redaction): Promise<string>;
  run(job: Job | PieceJob | Redaction): Promise<Reading | Scores | string> {
    return new Promise((resolve, reject) => {
      this.#child ??= this.#start();
      const child = this.#child;
      const id = this.#nextId++;
      if (this.#waiters.size === 0) this.#heardAt = performance.now();
      child.send({ id, job });
      const stall = setTimeout(() => this.#stop(child, `it made no progress for ${STALL_MS / 1000} s`), STALL_MS);
      this.#waiters.set(id, { resolve, reject, stall });
      this.#holdParent();
    });
  }

  /** How long it has owed an answer and said nothing. */
  silentMs(): number {
    return this.#waiters.size > 0 ? performance.now() - this.#heardAt : 0;
  }

  async close(): Promise<void> {
    const child = this.#child;
    if (!child) return;
    const gone = new Promise((resolve) => child.once("exit", resolve).once("error", resolve));
    child.ref();
    this.#stop(child, "it was closed");
    await gone;
  }

  #start(): ChildProcess {
    const child = fork(this.entry, this.args, {
      execArgv: childFlags(this.entry),
      serialization: "advanced",
      stdio: ["ignore", "ignore", "inherit", "ipc"],
    });
    child.on("message", (reply: WorkerReply) => this.#settle(reply));
    child.on("error", (error) => this.#stop(child, messageOf(error)));
    child.on("exit", (code, signal) => this.#stop(child, `its process ended with ${signal ?? `code ${code}`}`));
    return child;
  }

  #settle(reply: WorkerReply): void {
    this.#heardAt = performance.now();
    const waiter = this.#waiters.get(reply.id);
    if ("working" in reply) {
      waiter?.stall.refresh();
      return;
    }
    clearTimeout(waiter?.stall);
    this.#waiters.delete(reply.id);
    this.#holdParent();
    if ("error" in reply) waiter?.reject(sentinelFailed(reply.error));
    else waiter?.resolve(reply.result);
  }

  #stop(child: ChildProcess, reason: string): void {
    if (this.#child !== child) return;
    this.#child = undefined;
    child.kill("SIGKILL");
    for (const waiter of this.#waiters.values()) {
      clearTimeout(waiter.stall);
      waiter.reject(sentinelFailed(reason));
    }
    this.#waiters.clear();
  }

  /** The child keeps the parent alive only while it owes an answer. */
  #holdParent(): void {
    const method = this.#waiters.size > 0 ? "ref" : "unref";
    this.#child?.[method]();
    this.#child?.channel?.[method]();
  }
}

function childFlags(entry: URL): string[] {
  let keep = true;
  const flags = process.execArgv.filter((argument) => {
    // A flag's value is kept or dropped with the flag.
    if (argument.startsWith("-")) keep = !PARENT_ONLY.test(argument);
    return keep;
  });
  if (!entry.pathname.endsWith(".ts") || flags.some((flag) => /(?:^|[=/\\])tsx(?:$|[/\\])/.test(flag))) return flags;
  return [...flags, "--import", pathToFileURL(createRequire(import.meta.url).resolve("tsx")).href];
}
