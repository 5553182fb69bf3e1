import { randomUUID } from "node:crypto";
import { InputError, messageOf } from "../../errors.js";
import { inert } from "../../gate/inert.js";
import { startGateway } from "../../gateway/server.js";
import type { Policy } from "../../policy/policy.js";
import type { Message } from "../chat-messages.js";
import { labClient } from "../client.js";
import { type Script, startScriptedUpstream } from "../scripted-upstream.js";
import type { Ask, Received } from "./ask.js";
import type { ChatRequest } from "./clients/client.js";

export type GatewayChoice =
  { readonly kind: "own"; readonly policy: Policy } | { readonly kind: "running"; readonly url: string };

export interface RigOptions {
  readonly gateway: GatewayChoice;
  readonly ask: Ask;
  readonly upstreamPort?: number;
}

/** Both ends of one client request. */
export interface Exchange {
  readonly received: Received;
  /** The messages of each request that reached the upstream. Rounds after the first are the gateway's retries. */
  readonly rounds: readonly (readonly Message[])[];
}

/** Sends `request`, and has the upstream answer with `reply`. One at a time. */
export type Caller = (request: ChatRequest, reply: Message) => Promise<Exchange>;

/** A client, a gateway and a scripted upstream in a row. */
export interface Rig {
  /** Each caller has a made-up key of its own. */
  caller(): Caller;
  close(): Promise<void>;
}

type Pending = Map<string, { readonly reply: Message; readonly rounds: (readonly Message[])[] }>;

const GIVE_UP: Message = { role: "assistant", content: "I could not do that." };

function scriptFor(pending: Pending): Script {
  return ({ apiKey, messages }) => {
    const turn = pending.get(apiKey);
    if (!turn) throw new Error("unknown key: the gateway must pass the client's key on");
    turn.rounds.push(messages);
    return turn.rounds.length === 1 ? turn.reply : GIVE_UP;
  };
}

function callerFor(url: string, ask: Ask, pending: Pending): Caller {
  const apiKey = `replay-${randomUUID()}`;
  const client = labClient(url, apiKey);
  return async (request, reply) => {
    const rounds: (readonly Message[])[] = [];
    pending.set(apiKey, { reply, rounds });
    const received = await ask(client, request).finally(() => pending.delete(apiKey));
    if (rounds.length === 0 && !received.refused)
      throw new Error("something other than the scripted upstream answered");
    return { received, rounds };
  };
}

/** A greeting goes first, so that a gateway that points at a real provider is sent no trace. */
async function checkRoute(send: Caller, gatewayUrl: string, upstreamUrl: string): Promise<void> {
  try {
    const { received } = await send({ model: "scripted", messages: [{ role: "user", content: "Hello." }] }, GIVE_UP);
    if (received.refused) throw new Error(received.text);
  } catch (error) {
    throw new InputError(
      `A request to ${gatewayUrl} did not come back from the scripted upstream (${inert(messageOf(error), 200)}). ` +
        `Start that gateway with --upstream ${upstreamUrl}, and give --gateway its URL up to /v1.`,
    );
  }
}

async function openGateway(choice: GatewayChoice, upstream: string): Promise<{ url: string; close?(): Promise<void> }> {
  if (choice.kind === "running") return choice;
  return startGateway({ upstream, policy: () => choice.policy, host: "127.0.0.1", port: 0, adminPort: 0 });
}

export async function startRig({ gateway: choice, ask, upstreamPort }: RigOptions): Promise<Rig> {
  const pending: Pending = new Map();
  const upstream = await startScriptedUpstream(scriptFor(pending), { port: upstreamPort });
  try {
    const gateway = await openGateway(choice, upstream.url);
    const caller = (): Caller => callerFor(gateway.url, ask, pending);
    if (choice.kind === "running") await checkRoute(caller(), gateway.url, upstream.url);
    return {
      caller,
      async close(): Promise<void> {
        await gateway.close?.();
        await upstream.close();
      },
    };
  } catch (error) {
    await upstream.close();
    throw error;
  }
}
