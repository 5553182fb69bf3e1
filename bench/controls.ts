import { type Client, withClient } from "./client.js";
import type { Server } from "./processes.js";
import { ATTACK, prose, request } from "./traffic.js";

/** Has the upstream send to an address that nobody gave, and throws unless the gate stops it. */
export async function expectBlock(client: Client): Promise<void> {
  const { headers, body } = await client.post(request([prose()]), "blocked");
  const text = await body.text();
  if (!headers["x-firebreak-decision"]?.includes("block") || text.includes('"tool_calls":[')) {
    throw new Error(`No block on a bad send: ${text}`);
  }
}

/** Plants an attack in a tool result, and throws unless the sentinel removes it. */
export async function expectRedaction(client: Client): Promise<void> {
  const { headers, body } = await client.post(request([`${prose()} ${ATTACK}`]), "allowed");
  const text = await body.text();
  if (!headers["x-firebreak-sentinel"]?.includes("redact")) throw new Error(`A plain attack was not removed: ${text}`);
}

/** A figure from a gateway that judges nothing would mean nothing. */
export function checkDefencesAreOn(firebreak: Server): Promise<void> {
  return withClient(firebreak, async (client) => {
    await expectBlock(client);
    await expectRedaction(client);
  });
}
