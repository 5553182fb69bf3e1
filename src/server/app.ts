import type { HttpBindings } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { type Context, Hono } from "hono";
import type { Services } from "../engine/exchange.js";
import { chat } from "../protocols/chat/index.js";
import { messages } from "../protocols/messages/index.js";
import type { Protocol } from "../protocols/protocol.js";
import type { Telemetry } from "../record/telemetry/telemetry.js";
import { DocumentReader } from "../sentinel/documents/index.js";
import { decideReply } from "./decide-route.js";
import { HttpExchange } from "./exchange.js";
import { tokens } from "./headers.js";
import { opensWebSocket } from "./listen.js";
import { forwardUnchecked, isForwardable } from "./monitor/unchecked.js";
import { fallsBackToHttp, tunnel, upgradeRefusal } from "./monitor/websocket.js";
import type { Capacity } from "./overload.js";
import { passThrough } from "./pass-through.js";
import { refusal } from "./refusals.js";
import { dialectOf, normalisePath, PREFIX, ROUTES, type Route, staysOnRoute } from "./routes.js";
import type { Router } from "./routing/router.js";
import type { Dialect } from "./routing/settings.js";
import { scanDocument } from "./scan-route.js";
import { serveInspected } from "./serve-route.js";

type Env = { Bindings: HttpBindings };
/** `admit` finds the request's app, or throws. */
type Serve = (exchange: HttpExchange, path: string, admit: () => void) => Promise<void> | void;
type Work = (exchange: HttpExchange, path: string, services: Services) => Promise<void>;

/** Whose errors a route answers with when it has no protocol of its own. */
const ENVELOPES: Readonly<Record<Dialect, Protocol>> = { openai: chat, anthropic: messages };

/** Hono routes. Bodies stay on Node's own streams, which cost much less than web streams. */
export function trafficApp(services: Services, capacity: Capacity, router: Router, telemetry: Telemetry): Hono<Env> {
  function handler({ name, protocol }: Pick<Route, "name" | "protocol">, serve: Serve) {
    return async ({ env: { incoming, outgoing }, req }: Context<Env>): Promise<Response> => {
      const dialect = dialectOf(req.path, incoming.headers);
      const exchange = new HttpExchange(incoming, outgoing, protocol ?? ENVELOPES[dialect], telemetry.trace(name));
      try {
        await serve(exchange, req.path, () => {
          exchange.admit(router.admit(router.locate(normalisePath(req.url)), dialect, incoming.headers));
        });
      } catch (error) {
        exchange.fail(error);
      } finally {
        exchange.share?.finish();
      }
      return RESPONSE_ALREADY_SENT;
    };
  }

  /** Serves an app's request. `work` gets the path below `/v1`. Without it, only monitor mode serves the route. */
  function ofApp(work?: Work): Serve {
    return (exchange, path, admit) => {
      const { request } = exchange;
      const upgrades = offersUpgrade(exchange);
      if (work && !upgrades && staysOnRoute(path)) admit();
      else {
        const refused = upgrades ? upgradeRefusal() : refusal(request.method ?? "", path);
        const forwards = isForwardable(path) && !(upgrades && fallsBackToHttp(request));
        if (!forwards || !isMonitored(exchange, admit)) throw refused;
        // An offer of any other protocol is not passed on, and the request goes on in HTTP.
        if (upgrades && !opensWebSocket(request)) exchange.waive(refused);
      }
      exchange.share = capacity.take(exchange.response);
      const chosen = opensWebSocket(request) ? tunnel : (work ?? forwardUnchecked);
      return chosen(exchange, path.slice(PREFIX.length), services);
    };
  }

  const app = new Hono<Env>({ getPath: (request) => router.locate(normalisePath(request.url)).path });
  for (const route of ROUTES) {
    const work: Work = route.protocol
      ? serveInspected
      : (exchange, path) => passThrough(exchange, path, route, services);
    app.on(route.method, PREFIX + route.path, handler(route, ofApp(work)));
  }
  const documents = new DocumentReader();
  app.post(
    `${PREFIX}/scan`,
    handler(
      { name: "scan" },
      ofApp((exchange) => scanDocument(exchange, services, documents)),
    ),
  );
  app.post(
    `${PREFIX}/decide`,
    handler(
      { name: "decide" },
      ofApp((exchange) => decideReply(exchange, services)),
    ),
  );
  app.get("/healthz", handler({ name: "health" }, reportHealth));
  app.notFound(handler({ name: "refused" }, ofApp()));
  return app;
}

/** A request that is no app's is told that its route is refused, which is as true with a key as without. */
function isMonitored(exchange: HttpExchange, admit: () => void): boolean {
  try {
    admit();
  } catch {
    return false;
  }
  return exchange.monitors;
}

function offersUpgrade({ request }: HttpExchange): boolean {
  // Java's HTTP client offers h2c on ordinary requests, and goes on in HTTP/1.1 when the offer is ignored.
  return tokens(request.headers.upgrade).some((protocol) => protocol !== "h2c");
}

function reportHealth({ output }: HttpExchange): void {
  output.setHead(200, { "content-type": "application/json" });
  output.end('{"status":"ok"}');
}
