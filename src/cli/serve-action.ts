import cluster, { type Worker } from "node:cluster";
import { FirebreakError, InputError } from "../errors.js";
import { auditLogger, LogOutput } from "../record/telemetry/log-output.js";
import { adminTokenOf, newAdminToken } from "../server/admin-token.js";
import { tokenNote } from "../server/banner.js";
import { Primary } from "../server/cluster/primary.js";
import { Link } from "../server/cluster/worker.js";
import { newSecret } from "../store/open.js";
import type { Flags } from "./serve.js";
import type { Run } from "./serve-gateway.js";
import { storeOf } from "./serve-store.js";
import { tuneV8 } from "./v8.js";

export async function serve(flags: Flags): Promise<void> {
  const given = adminTokenOf(process.env);
  const adminToken = given ?? newAdminToken();
  const log = new LogOutput(process.stdout.fd, {
    onFailure: (code) => console.error(`Standard output takes no log lines (${code}). They are lost until it does.`),
  });
  // Standard error often shares the fate of standard output.
  process.stderr.on("error", () => {});
  const run: Run = {
    flags,
    adminToken,
    log,
    logger: auditLogger(log, flags.logLevel),
    stopped: stopSignal(),
    // Standard output is for JSON lines alone.
    announce: (banner) => console.error(given ? banner : `${banner}\n${tokenNote(adminToken)}`),
  };
  try {
    if (flags.workers === 1) await runGateway(run);
    else if (cluster.worker) await runWorker(run, cluster.worker);
    else await ((await canShare(run)) ? runPrimary(run) : runGateway(run));
  } finally {
    // Even `process.exit` would wait for a write that is stuck.
    if (!(await log.close())) process.kill(process.pid, "SIGKILL");
  }
}

/** Workers share decisions, approvals and references through the store. */
async function canShare({ flags, logger }: Run): Promise<boolean> {
  if (flags.redis) return true;
  if (flags.store === "memory")
    throw new InputError(`--workers ${flags.workers} cannot share --store memory. Leave that out, or run one worker.`);
  const { store, trouble } = await storeOf(flags);
  await store.close();
  if (trouble) logger.error({ event: "workers_reduced" }, "one worker serves, since several cannot share memory");
  return !trouble;
}

async function runPrimary({ flags, adminToken, log, logger, stopped, announce }: Run): Promise<void> {
  const env = { FIREBREAK_ADMIN_TOKEN: adminToken, FIREBREAK_RUN_SECRET: newSecret() };
  const primary = new Primary(flags.workers, env, logger, log);
  process.on("SIGHUP", () => primary.reload());
  try {
    await Promise.race([primary.run().then(announce), stopped]);
    await stopped;
  } finally {
    await primary.stop();
  }
}

async function runWorker(run: Run, self: Worker): Promise<void> {
  const link = new Link(self);
  try {
    await runGateway(run, link);
  } catch (error) {
    if (!(error instanceof FirebreakError)) throw error;
    // Every worker meets the same mistake, and the primary tells of it once.
    link.failed(error.message);
    process.exitCode = 1;
  }
  await link.leave();
}

/** The primary serves nothing, so it never loads the gateway. */
async function runGateway(run: Run, link?: Link): Promise<void> {
  tuneV8();
  await (await import("./serve-gateway.js")).runGateway(run, link);
}

/** Resolves on the first signal. Later ones are ignored, since npm passes on a Ctrl-C that the terminal also sent. */
function stopSignal(): Promise<unknown> {
  return new Promise((resolve) => process.on("SIGINT", resolve).on("SIGTERM", resolve));
}
