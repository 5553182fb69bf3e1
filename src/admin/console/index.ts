import { Hono } from "hono";

/** The console's page and scripts. They hold no data, so they need no token. */
export function consoleApp(): Hono {
  return new Hono();
}
