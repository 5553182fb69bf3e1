import cluster, { type Worker } from "node:cluster";
import { EventEmitter, once } from "node:events";
import type { Readable } from "node:stream";
import type { Logger } from "pino";
import { AggregatorRegistry, Registry } from "prom-client";
import { InputError } from "../../errors.js";
import type { LogOutput } from "../../record/telemetry/log-output.js";
import type { FromPrimary, FromWorker, Snapshot } from "./worker.js";

interface Member {
  readonly worker: Worker;
  readonly ended: Promise<unknown>;
  listening?: boolean;
  loaded?: boolean;
  /** Why it could not start. */
  reason?: string;
  /** The report that it still owes, and how to settle it. */
  report?: { readonly done: Promise<void>; settle(): void };
}

/** A worker that is slower than this counts with its last report, so that it does not fail the scrape. */
const REPORT_MS = 2000;
/** Workers count from 1. */
const PRIMARY_ID = 0;

const FIRST_MS = 250;
const LONGEST_MS = 30_000;
/** A worker that lived this long was not in a crash loop, so the wait starts again from `FIRST_MS`. */
const SETTLED_MS = 60_000;

const NEWLINE = 0x0a;

/** Keeps a number of workers running. Each serves both ports; this process serves neither. */
export class Primary {
  private readonly members = new Set<Member>();
  private readonly restarts = new Set<NodeJS.Timeout>();
  private readonly totals = new Totals();
  private readonly own = new Registry();
  private readonly start = new EventEmitter();
  private phase: "starting" | "running" | "stopping" = "starting";
  private allLoaded = false;
  private scrapes = Promise.resolve();

  constructor(
    private readonly size: number,
    private readonly env: NodeJS.ProcessEnv,
    private readonly logger: Logger,
    private readonly log: LogOutput,
  ) {
    log.showIn(this.own);
  }

  /** Gives the banner once every worker listens, or throws what the first one failed of. */
  async run(): Promise<string> {
    cluster.setupPrimary({ stdio: ["ignore", "pipe", "inherit", "ipc"], serialization: "advanced" });
    for (let count = 0; count < this.size; count++) this.fork(0);
    const [banner] = await once(this.start, "done");
    return banner;
  }

  reload(): void {
    // The signal would kill a worker that has no handler yet, and that one is reading the policy anyway.
    for (const { worker, listening } of this.members) if (listening) worker.process.kill("SIGHUP");
  }

  async stop(): Promise<void> {
    this.phase = "stopping";
    for (const timer of this.restarts) clearTimeout(timer);
    for (const { worker } of this.members) worker.process.kill("SIGTERM");
    await Promise.all([...this.members].map(({ ended }) => ended));
  }

  private fork(waitedMs: number): void {
    const worker = cluster.fork(this.env);
    const born = performance.now();
    // Unlike "exit", "close" comes after the worker's last message and last line.
    const member: Member = { worker, ended: new Promise((resolve) => worker.process.once("close", resolve)) };
    this.members.add(member);
    resetOnDeath(worker);
    if (worker.process.stdout) relayLines(worker.process.stdout, (lines) => this.log.write(lines));
    worker.on("message", (message: FromWorker) => this.hear(member, message));
    // A message to a worker that has just died fails. Its end is dealt with below.
    worker.on("error", (error) => {
      member.reason ??= error.message;
    });
    void member.ended.then(() => this.bury(member, nextDelay(waitedMs, performance.now() - born)));
  }

  private hear(member: Member, message: FromWorker): void {
    switch (message.kind) {
      case "listening":
        member.listening = true;
        if (this.allLoaded) tell(member, { kind: "all-loaded" });
        if (this.phase !== "starting" || !this.all("listening")) break;
        this.phase = "running";
        this.start.emit("done", message.banner);
        break;
      case "loaded":
        member.loaded = true;
        this.allLoaded ||= this.all("loaded");
        if (this.allLoaded) for (const each of this.members) tell(each, { kind: "all-loaded" });

        break;
      case "failed":
        member.reason = message.reason;
        break;
      case "snapshot":
        this.totals.update(member.worker.id, message.snapshot);
        member.report?.settle();
        break;
      case "scrape": {
        const reports = Promise.all([...this.members].filter(({ listening }) => listening).map(askForReport));
        // In order of arrival, which is how a worker tells the answers apart.
        this.scrapes = Promise.all([reports, this.scrapes]).then(async () => {
          this.totals.update(PRIMARY_ID, await this.own.getMetricsAsJSON());
          tell(member, { kind: "metrics", text: await this.totals.text() });
        });
      }
    }
  }

  private all(state: "listening" | "loaded"): boolean {
    return [...this.members].every((member) => member[state]);
  }

  private bury(member: Member, delayMs: number): void {
    const { id, process: child } = member.worker;
    this.members.delete(member);
    this.totals.retire(id);
    member.report?.settle();
    const detail = member.reason ?? `A worker ended with ${child.signalCode ?? `exit code ${child.exitCode}`}.`;
    if (this.phase === "starting") {
      this.phase = "stopping";
      this.start.emit("error", new InputError(detail));
    }
    if (this.phase === "stopping") return;
    this.logger.error(
      { event: "worker_died", worker_pid: child.pid, detail, restart_in_ms: delayMs },
      "a worker died and will be replaced",
    );
    const timer = setTimeout(() => {
      this.restarts.delete(timer);
      this.fork(delayMs);
    }, delayMs);
    this.restarts.add(timer);
  }
}

/**
 * Node hands a worker one connection at a time, and closes its own copy when the worker confirms. If the worker dies
 * first, that copy stays open, and its client would wait for good.
 */
function resetOnDeath({ process: child }: Worker): void {
  const send = child.send.bind(child) as (...args: unknown[]) => boolean;
  let handed: { close(): void } | undefined;
  child.send = (...args: unknown[]): boolean => {
    if (Object(args[0]).act === "newconn") handed = args[1] as typeof handed;
    return send(...args);
  };
  child.once("exit", () => handed?.close());
}

function tell({ worker }: Member, message: FromPrimary): void {
  if (worker.isConnected()) worker.send(message);
}

function askForReport(member: Member): Promise<void> {
  if (member.report) return member.report.done;
  let resolve = (): void => {};
  const done = new Promise<void>((settled) => {
    resolve = settled;
  });
  const settle = (): void => {
    clearTimeout(timer);
    member.report = undefined;
    resolve();
  };
  const timer = setTimeout(settle, REPORT_MS);
  member.report = { done, settle };
  tell(member, { kind: "report" });
  return done;
}

/** How long to wait before a worker is replaced. `lastMs` is the wait that came before that worker. */
export function nextDelay(lastMs: number, livedMs: number): number {
  return livedMs >= SETTLED_MS ? FIRST_MS : Math.min(Math.max(lastMs * 2, FIRST_MS), LONGEST_MS);
}

/**
 * Passes on whole lines alone. Were workers to share one pipe, the system would mix lines of over 4 KiB. The torn
 * last line of a worker that was killed is dropped.
 */
export function relayLines(source: Readable, write: (lines: Buffer) => void): void {
  let begun: Buffer[] = [];
  source.on("data", (chunk: Buffer) => {
    const end = chunk.lastIndexOf(NEWLINE) + 1;
    if (end > 0) {
      write(Buffer.concat([...begun, chunk.subarray(0, end)]));
      begun = [];
    }
    begun.push(chunk.subarray(end));
  });
}

type Metric = Snapshot[number];

/** The metrics of all workers, past and present. */
export class Totals {
  private readonly latest = new Map<number, Snapshot>();
  private retired: Snapshot = [];

  update(worker: number, snapshot: Snapshot): void {
    this.latest.set(worker, snapshot);
  }

  /** What a dead worker counted stays in the sums: Prometheus would read a fall as a restart of the whole replica. */
  retire(worker: number): void {
    const counted = (this.latest.get(worker) ?? []).filter(({ type }) => String(type) !== "gauge");
    this.latest.delete(worker);
    // Summed at once, so that a worker which keeps dying adds no weight. An aggregate's metrics are plain data.
    this.retired = sum([this.retired, counted]).getMetricsAsArray() as Snapshot;
  }

  text(): Promise<string> {
    return sum([...this.latest.values(), this.retired]).metrics();
  }
}

function sum(snapshots: readonly Snapshot[]): Registry {
  return AggregatorRegistry.aggregate(snapshots.map((snapshot) => snapshot.map(withAggregator)));
}

/** Info and success gauges are 0 or 1, so the minimum over the workers is taken and not the sum. */
function withAggregator(metric: Metric): Metric {
  return /_(info|successful)$/.test(metric.name) ? { ...metric, aggregator: "min" } : metric;
}
