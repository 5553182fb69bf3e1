import { hash } from "node:crypto";
import { z } from "zod";
import { blockedSchema } from "../../gate/notice.js";
import { CONFIDENTIALITIES } from "../../policy/facts.js";
import type { AssistantTurn, Conversation, ToolCall } from "../../protocols/conversation.js";
import { isObject } from "../../protocols/json-shape.js";
import type { Store } from "../../store/store.js";

/** A conversation that goes on for longer counts as untrusted from then on. */
export const KEPT_MS = 30 * 24 * 3600 * 1000;

const recordSchema = z.object({
  version: z.literal(1),
  /** The model had read untrusted text when it wrote the turn. */
  exposed: z.boolean(),
  /** The client's copy holds hidden text. */
  expanded: z.boolean(),
  /** The print of the text that the client got. */
  text: z.string(),
  /** What the model really read and wrote, as wire messages. Absent when the client has all of it. */
  messages: z.array(z.string()).optional(),
  variables: z.array(
    z.object({
      id: z.string(),
      text: z.string(),
      confidentiality: z.enum(CONFIDENTIALITIES),
      json: z.string().optional(),
      origin: z.string().optional(),
    }),
  ),
  answers: z.array(z.string()),
  /** Blocked calls that the user will be asked about when the model is done. */
  untold: z.array(blockedSchema).optional(),
});

/** What the gateway remembers of one assistant turn. */
export type TurnRecord = z.infer<typeof recordSchema>;

/** What a client keeps of a reply. */
export interface Said {
  readonly text: string;
  readonly calls: readonly ToolCall[];
}

export function keptOf(turns: readonly AssistantTurn[]): Said {
  return {
    text: turns.flatMap(({ parts }) => parts.map(({ text }) => text)).join(""),
    calls: turns.flatMap(({ calls }) => calls),
  };
}

/** One caller's records. Call ids repeat in real traffic, so a turn is known by what preceded it and what it says. */
export class Ledger {
  constructor(
    private readonly store: Store,
    private readonly caller: string,
    /** A hash of the request's system prompts. */
    private readonly system: string,
  ) {}

  /**
   * The same on every replica, and no use to another caller. A new first secret changes every id, so the prompt cache
   * misses once, and an old id that the model repeats is unknown.
   */
  seed(preceding: string, text: string): string {
    return this.store.digest(`${this.caller}:${preceding}:${text}`);
  }

  /** Conversations that differ only in their system prompts have a record each. One whose prompt changes gets the latest. */
  async find(preceding: string, said: Said): Promise<TurnRecord | undefined> {
    const exact = await this.store.get(this.#key(`${preceding}:${this.system}`, said));
    return recordSchema.safeParse(exact ?? (await this.store.get(this.#key(preceding, said)))).data;
  }

  /** Whether such calls were ever given untrusted text, for when a client has cut what preceded it. */
  async isTainted(said: Said): Promise<boolean> {
    return (await this.store.get(this.#key("tainted", said))) !== undefined;
  }

  /** `copies` are the forms in which the turn may come back. */
  async write(preceding: string, copies: readonly Said[], record: TurnRecord): Promise<void> {
    const writes = new Map<string, unknown>();
    for (const said of copies) {
      writes.set(this.#key(`${preceding}:${this.system}`, said), record);
      writes.set(this.#key(preceding, said), record);
      if (said.calls.length > 0 && (record.exposed || record.expanded))
        writes.set(this.#key("tainted", said), { version: 1 });
    }
    await Promise.all(
      Array.from(writes, ([key, value]) => this.store.set(key, value, KEPT_MS, { keyedByContent: true })),
    );
  }

  /** Throws unless a record could be written now. */
  probe(): Promise<void> {
    return this.store.set("turn:probe", { version: 1 }, 1000);
  }

  #key(preceding: string, said: Said): string {
    return `turn:${hash("sha256", `${this.caller}:${preceding}:${fingerprint(said)}`, "base64url")}`;
  }
}

/**
 * A hash of a reply that stays the same when a client trims its text, drops the text beside calls, or serialises the
 * arguments again.
 */
function fingerprint({ text, calls }: Said): string {
  if (calls.length === 0) return textPrint(text);
  const canonical = calls.map((call) => [call.id ?? "", call.name, canonicalArguments(call)]);
  return hash("sha256", JSON.stringify(canonical), "base64url");
}

export function systemPrint({ turns }: Conversation): string {
  const texts = turns.flatMap(({ role, parts }) => (role === "system" ? parts.map(({ text }) => text) : []));
  return hash("sha256", JSON.stringify(texts), "base64url");
}

export function textPrint(text: string): string {
  return hash("sha256", `text:${text.replace(/\s+/g, "")}`, "base64url");
}

function canonicalArguments({ format, arguments: written }: ToolCall): unknown {
  if (format === "text") return written.trim();
  try {
    return JSON.parse(written.trim() || "{}", sortKeys);
  } catch {
    return written;
  }
}

/** Clients that parse arguments into a type drop nulls too. */
function sortKeys(_key: string, value: unknown): unknown {
  if (!isObject(value)) return value;
  const entries = Object.entries(value).filter(([, member]) => member !== null);
  return Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1)));
}
