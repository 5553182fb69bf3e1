import type { HttpBindings } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { type Context, Hono } from "hono";
import { GatewayError } from "../errors.js";
import { chat } from "../protocols/chat/index.js";
import type { Telemetry } from "../telemetry/telemetry.js";
import { Exchange } from "./exchange.js";
import { tokens } from "./headers.js";
import { inspect } from "./pipeline.js";
import { passThrough } from "./relay.js";
import { normalisePath, PREFIX, ROUTES, type Route, refusal, staysOnRoute } from "./routes.js";
import { scanDocument } from "./scan-route.js";
import type { Services } from "./services.js";

type Env = { Bindings: HttpBindings };
type Serve = (exchange: Exchange, path: string) => Promise<void> | void;

/** Hono routes. Bodies stay on Node's own streams, which cost much less than web streams. */
export function trafficApp(services: Services, telemetry: Telemetry): Hono<Env> {
  function handler({ name, protocol = chat }: Pick<Route, "name" | "protocol">, serve: Serve) {
    return async ({ env, req }: Context<Env>): Promise<Response> => {
      const exchange = new Exchange(env.incoming, env.outgoing, protocol, telemetry.trace(name), services);
      try {
        refuseUpgrade(exchange);
        await serve(exchange, req.path);
      } catch (error) {
        exchange.fail(error);
      }
      return RESPONSE_ALREADY_SENT;
    };
  }

  const app = new Hono<Env>({ getPath: (request) => normalisePath(request.url) });
  for (const route of ROUTES) {
    const forward = route.protocol ? inspect : passThrough;
    const serve: Serve = (exchange, path) =>
      staysOnRoute(path) ? forward(exchange, path.slice(PREFIX.length), services) : refuse(exchange, path);
    app.on(route.method, PREFIX + route.path, handler(route, serve));
  }
  app.post(
    `${PREFIX}/scan`,
    handler({ name: "scan" }, (exchange) => scanDocument(exchange, services)),
  );
  app.get("/healthz", handler({ name: "health" }, reportHealth));
  app.notFound(handler({ name: "refused" }, refuse));
  return app;
}

function refuse({ request }: Exchange, path: string): never {
  throw refusal(request.method ?? "", path);
}

function refuseUpgrade({ request }: Exchange): void {
  // Java's HTTP client offers h2c on ordinary requests, and goes on in HTTP/1.1 when the offer is ignored.
  if (tokens(request.headers.upgrade).every((protocol) => protocol === "h2c")) return;
  throw new GatewayError("upgrade_refused", "Firebreak cannot check tool calls on a WebSocket. Use plain HTTP.");
}

function reportHealth({ output }: Exchange): void {
  output.setHead(200, { "content-type": "application/json" });
  output.end('{"status":"ok"}');
}
