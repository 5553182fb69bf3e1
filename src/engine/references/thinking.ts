import { hash } from "node:crypto";
import { z } from "zod";
import { NOTICE_OPENING } from "../../analysis/notice-marks.js";
import { perObject } from "../../lazy.js";
import type { Policy } from "../../policy/policy.js";
import type { AssistantTurn } from "../../protocols/conversation.js";
import type { JsonDocument } from "../../protocols/json-document.js";
import type { Edit, Restored } from "../../protocols/protocol.js";
import {
  lastSignature,
  refusesThinking,
  type SignedThinking,
  signaturesIn,
  withoutThinking,
} from "../../protocols/signed-thinking.js";
import type { Store } from "../../store/store.js";
import { contentStore, type Exchange, type UpstreamReply } from "../exchange.js";
import { KEPT_MS, keptOf, Ledger } from "./ledger.js";
import { type Delivery, recordOf } from "./record.js";

/** A mark says all by being there. */
const markSchema = z.object({ version: z.literal(1) });

/** The provider's refusal is a few hundred bytes. */
const MAX_REFUSAL_BYTES = 64 * 1024;

interface Setting {
  readonly thinking: SignedThinking;
  readonly exchange: Exchange;
  readonly store: Store;
  readonly policy: Policy;
  readonly document: JsonDocument;
  readonly restored: Restored;
  /** The policy hides text, and so puts back every round by itself. */
  readonly hides: boolean;
}

const holdsNotice = perObject(({ parts }: AssistantTurn) => parts.some(({ text }) => text.includes(NOTICE_OPENING)));

type Post = (body: Uint8Array) => Promise<UpstreamReply>;

/**
 * Keeps a conversation acceptable to a provider that binds thinking to all that precedes it. Rounds that the client
 * never saw are put back. After any other change, the thinking so far is left out from then on.
 */
export class BoundThinking {
  readonly #ledger: Ledger;
  /** Undefined until the store has been asked whether this conversation has any record. */
  #marked: boolean | undefined;
  #splices: readonly Edit[] = [];
  /** By signature: whether the thinking up to that one is left out. */
  readonly #cuts = new Map<string, boolean>();

  constructor(private readonly setting: Setting) {
    this.#ledger = new Ledger(contentStore(setting.store, setting.exchange), setting.exchange.caller, "");
  }

  /** Sends the edited request. If its thinking is refused, it is sent again, at most twice. */
  async send(edits: readonly Edit[], post: Post): Promise<UpstreamReply> {
    if (this.#marked === undefined && this.#mayHaveRecords(edits)) await this.#recall();
    const body = await this.#bodyWith(edits);
    const { reply, refused } = await checked(await post(body));
    if (!refused) return reply;
    if (this.#marked === undefined && (await this.#recall())) return this.send(edits, post);

    const { thinking, exchange } = this.setting;
    const json = new TextDecoder().decode(body);
    const last = [...signaturesIn(thinking, JSON.parse(json))].at(-1);
    if (!last) return reply;
    const [index, signature] = last;
    const again = await post(Buffer.from(withoutThinking(thinking, json, index)));
    if (again.status >= 300) return again;
    exchange.trace.thinkingDropped();
    this.#cuts.set(signature, true);
    this.#marked = true;
    await Promise.all([this.#mark(`cut:${signature}`), this.#mark(this.#opening())]);
    return again;
  }

  /** Stores a turn that took several rounds, if it has signed thinking. Without the record, that thinking is lost. */
  async record(delivery: Delivery): Promise<void> {
    if (delivery.rounds.length === 0) return;
    const { thinking, exchange } = this.setting;
    const { record, copies } = recordOf(delivery);
    const signature = lastSignature(thinking, record.messages ?? []);
    if (!signature) return;
    const written = this.#ledger.write(`signed:${signature}`, copies, record).catch(exchange.trace.withoutStore);
    await Promise.all([written, this.#mark(this.#opening())]);
  }

  /** Most conversations show no sign of the gateway, and need not ask the store unless they are refused. */
  #mayHaveRecords(edits: readonly Edit[]): boolean {
    const { thinking, document, policy, restored } = this.setting;
    if (edits.some(({ kind }) => kind === "replace-turns")) return true;
    const answers = restored.conversation.turns.filter((turn) => turn.role === "assistant");
    if (answers.length === 0) return false;
    const showsGateway =
      edits.length > 0 ||
      policy.rules.some(({ onBlock }) => onBlock === "retry") ||
      answers.some((turn) => turn.parts.length > 0 && holdsNotice(turn));
    return showsGateway && signaturesIn(thinking, document.value).size > 0;
  }

  /** Whether the conversation has records. One look-up answers for all its turns. */
  async #recall(): Promise<boolean> {
    this.#marked = await this.#isMarked(this.#opening());
    if (this.#marked && !this.setting.hides) this.#splices = await this.#findSplices();
    return this.#marked;
  }

  async #findSplices(): Promise<Edit[]> {
    const { thinking, document, restored, exchange } = this.setting;
    const replies = new Map<number, AssistantTurn[]>();
    for (const turn of restored.conversation.turns) {
      if (turn.role === "assistant") replies.set(turn.index, [...(replies.get(turn.index) ?? []), turn]);
    }
    const found = Array.from(signaturesIn(thinking, document.value), async ([index, signature]): Promise<Edit[]> => {
      const turns = replies.get(index) ?? [];
      const record = await this.#ledger.find(`signed:${signature}`, keptOf(turns));
      return record?.messages ? [{ kind: "replace-turns", turns, messages: record.messages }] : [];
    });
    return (await Promise.all(found).catch(exchange.trace.withoutStore))?.flat() ?? [];
  }

  /** Cuts are looked for in the edited request, since a restored turn may have thinking that the client lacks. */
  async #bodyWith(edits: readonly Edit[]): Promise<Uint8Array> {
    const { thinking, restored } = this.setting;
    const body = restored.apply([...edits, ...this.#splices]);
    if (!this.#marked) return body;
    const json = new TextDecoder().decode(body);
    const signatures = [...signaturesIn(thinking, JSON.parse(json))];
    const unknown = signatures.filter(([, signature]) => !this.#cuts.has(signature));
    await Promise.all(unknown.map(async ([, each]) => this.#cuts.set(each, await this.#isMarked(`cut:${each}`))));
    const [index] = signatures.findLast(([, signature]) => this.#cuts.get(signature)) ?? [];
    return index === undefined ? body : Buffer.from(withoutThinking(thinking, json, index));
  }

  /** Conversations that open alike share a mark, which costs them only look-ups. */
  #opening(): string {
    const first = this.setting.restored.conversation.turns.find(({ role }) => role !== "system");
    return `opening:${first?.parts.map(({ text }) => text).join("")}`;
  }

  async #mark(name: string): Promise<void> {
    const { store, exchange } = this.setting;
    await store.set(this.#key(name), { version: 1 }, KEPT_MS).catch(exchange.trace.withoutStore);
  }

  async #isMarked(name: string): Promise<boolean> {
    const { store, exchange } = this.setting;
    return markSchema.safeParse(await store.get(this.#key(name)).catch(exchange.trace.withoutStore)).success;
  }

  #key(name: string): string {
    return `thinking:${hash("sha256", `${this.setting.exchange.caller}:${name}`, "base64url")}`;
  }
}

/** Reads the start of a 400 to see whether it refuses thinking. The reply that is returned still has its whole body. */
async function checked(reply: UpstreamReply): Promise<{ reply: UpstreamReply; refused: boolean }> {
  if (reply.status !== 400) return { reply, refused: false };
  const rest = reply.body[Symbol.asyncIterator]();
  const start: Uint8Array[] = [];
  let ended = false;
  for (let size = 0; !ended && size <= MAX_REFUSAL_BYTES; size += start.at(-1)?.length ?? 0) {
    const read = await rest.next();
    if (read.done) ended = true;
    else start.push(read.value);
  }
  async function* body(): AsyncIterable<Uint8Array> {
    try {
      yield* start;
      if (!ended) yield* { [Symbol.asyncIterator]: () => rest };
    } finally {
      await rest.return?.();
    }
  }
  return { reply: { ...reply, body: body() }, refused: ended && refusesThinking(Buffer.concat(start).toString()) };
}
