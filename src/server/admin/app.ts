import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { Registry } from "prom-client";
import type { ApprovalDesk } from "../../engine/approvals/types.js";
import { GatewayError, messageOf } from "../../errors.js";
import type { DecisionLog } from "../../record/decisions/log.js";
import type { SightWatch } from "../../record/sight/watch.js";
import type { Telemetry } from "../../record/telemetry/telemetry.js";
import type { Store } from "../../store/store.js";
import type { Admins } from "../config/admins.js";
import { loadErrorOf, sourcesOf } from "../config/policies.js";
import type { Readiness } from "../readiness.js";
import type { App } from "../routing/settings.js";
import { type AdminEnv, identify } from "./access.js";
import { approvalRoutes } from "./api/approvals.js";
import { decisionRoutes, marker } from "./api/decisions.js";
import { ApiFailure } from "./api/input.js";
import { overviewRoutes } from "./api/overview.js";
import type { ActivePolicy, ApiError, BlindSpotList, PolicyReport, Status } from "./api/types.js";
import { consoleApp } from "./console/index.js";

const MAX_BODY_BYTES = 16 * 1024;

interface ApiOptions {
  readonly token: string;
  readonly admins?: Admins;
  readonly store: Store;
  readonly decisions: DecisionLog;
  readonly approvals: ApprovalDesk;
  readonly apps: readonly App[];
  readonly telemetry: Pick<Telemetry, "feedback" | "answered">;
  readonly watch: Pick<SightWatch, "blindSpots">;
}

interface AdminOptions extends ApiOptions {
  /** In Prometheus's text format. */
  readonly metrics: () => Promise<string>;
  readonly ready: () => Promise<Readiness>;
}

/** Has a port of its own, so that an agent which reaches the traffic port does not reach this too. */
export function adminApp({ metrics, ready, ...api }: AdminOptions): Hono {
  return new Hono()
    .get("/metrics", async (c) => c.body(await metrics(), 200, { "content-type": Registry.PROMETHEUS_CONTENT_TYPE }))
    .get("/healthz", (c) => c.json({ status: "ok" }))
    .get("/readyz", async (c) => {
      const body = await ready();
      return c.json(body, body.status === "ready" ? 200 : 503);
    })
    .route("/api", apiApp(api))
    .route("/", consoleApp());
}

export function apiApp({
  token,
  admins,
  store,
  decisions,
  approvals,
  apps,
  telemetry,
  watch,
}: ApiOptions): Hono<AdminEnv> {
  const mark = marker(decisions, telemetry);
  const tooLarge = new ApiFailure("request_too_large", `A body may have at most ${MAX_BODY_BYTES} bytes.`);
  const unknown = new ApiFailure("not_found", "No such route. See /api/decisions, /api/approvals and /api/policy.");
  return new Hono<AdminEnv>()
    .onError(fail)
    .use(identify(token, admins), bodyLimit({ maxSize: MAX_BODY_BYTES, onError: (c) => fail(tooLarge, c) }))
    .route("/decisions", decisionRoutes(decisions, mark, apps))
    .route("/", overviewRoutes(decisions, mark))
    .route("/approvals", approvalRoutes(approvals, decisions.archive, telemetry))
    .get("/policy", (c) => c.json({ policies: apps.map(activePolicy) } satisfies PolicyReport))
    .get("/status", (c) =>
      c.json({
        ...decisions.settings,
        dropped: decisions.dropped(),
        operator: c.get("operator"),
        store: store.state(),
      } satisfies Status),
    )
    .get("/blind-spots", async (c) =>
      c.json({ blindSpots: await watch.blindSpots(apps.map(({ name }) => name)) } satisfies BlindSpotList),
    )
    .all("*", (c) => fail(unknown, c));
}

function failureOf(error: Error): ApiFailure {
  if (error instanceof ApiFailure) return error;
  const isOutage = error instanceof GatewayError && error.code === "store_unavailable";
  return new ApiFailure(isOutage ? "store_unavailable" : "internal_error", messageOf(error));
}

function fail(error: Error, c: Context): Response {
  const { code, message, status } = failureOf(error);
  return c.json({ error: { code, message } } satisfies ApiError, status);
}

function activePolicy(app: App): ActivePolicy {
  const policy = app.policy();
  return {
    app: app.name,
    name: policy.name,
    hash: policy.hash,
    mode: policy.mode,
    rules: policy.rules.map(({ id, action, mode, overrides, message }) => ({ id, action, mode, overrides, message })),
    sources: sourcesOf(policy),
    error: loadErrorOf(app.policy),
  };
}
