import { once } from "node:events";
import { createServer, type Server, type ServerResponse } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { InputError, messageOf } from "../errors.js";

export interface Address {
  readonly host: string;
  readonly port: number;
  /** The flags that set them, for messages. */
  readonly flags: { readonly host: string; readonly port: string };
}

export interface Listener {
  /** Where a client on this machine reaches it. */
  readonly origin: string;
  /** Goes on serving, but has each client close its connection after its next answer. */
  drain(): void;
  /** Stops accepting, lets requests in flight go on for up to `graceMs`, then cuts what is left. */
  close(graceMs: number): Promise<void>;
}

/** Longer than load balancers keep an idle connection, so that they never reuse one that is being closed. */
const IDLE_MS = 125_000;

export async function listen(fetch: Parameters<typeof getRequestListener>[0], address: Address): Promise<Listener> {
  const handle = getRequestListener(fetch, { overrideGlobalObjects: false, hostname: "localhost" });
  const inFlight = new Set<ServerResponse>();
  let draining = false;
  const cutWhenDone = (): void => {
    if (inFlight.size === 0 && !server.listening) server.closeAllConnections();
  };
  function finished(this: ServerResponse): void {
    inFlight.delete(this);
    cutWhenDone();
  }
  function drain(): void {
    draining = true;
    for (const response of inFlight) response.shouldKeepAlive = false;
  }
  const server = createServer({ keepAliveTimeout: IDLE_MS }, (request, response) => {
    inFlight.add(response.on("close", finished));
    if (draining) response.shouldKeepAlive = false;
    void handle(request, response);
  });
  await bind(server, address);

  return {
    origin: originOf(server.address() as AddressInfo),
    drain,
    async close(graceMs) {
      drain();
      const deadline = setTimeout(() => server.closeAllConnections(), graceMs);
      const closed = new Promise((resolve) => server.close(resolve));
      cutWhenDone();
      await closed;
      clearTimeout(deadline);
    },
  };
}

async function bind(server: Server, { host, port, flags }: Address): Promise<void> {
  try {
    await once(server.listen({ host, port, backlog: 4096 }), "listening");
  } catch (error) {
    throw new InputError(
      (error as NodeJS.ErrnoException).code === "EADDRINUSE"
        ? `Port ${port} on ${host} is in use. Stop what listens there, or choose another with ${flags.port}.`
        : `Cannot listen on ${host}, port ${port} (${messageOf(error)}). Check ${flags.host} and ${flags.port}.`,
    );
  }
}

function originOf({ address, port }: AddressInfo): string {
  const host = address === "0.0.0.0" || address === "::" ? "127.0.0.1" : address;
  return `http://${isIPv6(host) ? `[${host}]` : host}:${port}`;
}
