import { hash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import type { Context } from "../../analysis/label.js";
import { lexiconOf } from "../../analysis/lexicon.js";
import { addressesIn } from "../../gate/calls/target.js";
import { memo, perObject } from "../../lazy.js";
import type { TextPart } from "../../protocols/conversation.js";
import type { Store } from "../../store/store.js";
import { endingsIn } from "../../text/prints.js";
import type { Span } from "../../text/span.js";
import { contentStore, type Exchange } from "../exchange.js";
import { type Candidate, type Found, matchOf } from "./match.js";
import { candidatesIn, type Placed, relabel } from "./relabel.js";
import { type Said, utteranceSchema } from "./utterance.js";

const DAY_MS = 24 * 3600 * 1000;
/** A task or a summary comes back at once, if at all. From then on it is kept as long as a conversation may last. */
const KEPT_MS = { answer: DAY_MS, task: DAY_MS, aside: DAY_MS, memory: 365 * DAY_MS, returned: 30 * DAY_MS };
/** Of one text, so many sentences are looked up from each end, and as many addresses. */
const MAX_OF_TEXT = 2000;
/** Past this many look-ups, the other texts of a request wait for the next one. */
const MAX_OF_REQUEST = 8000;
/** Of the texts with one anchor, and of those that one text is compared with. */
const MAX_SHARING = 64;

const anchorSchema = z.object({ version: z.literal(1), ids: z.array(z.string()) });

/** What this process has looked up. */
const knownIn = perObject((_: Store) => ({
  texts: new LRUCache<string, readonly Found[]>({
    maxSize: 8 * 1024 * 1024,
    sizeCalculation: (found) => 200 + 2 * JSON.stringify(found).length,
  }),
  /** Many system prompts hold the time, and so are new in each request but for their lines. */
  systemLines: new LRUCache<string, true>({ max: 50_000 }),
}));

/** By where a text starts in a part, which is one caller's and may come again. */
const digestsOf = perObject((_: TextPart) => new Map<number, Record<"text" | "place" | "scope" | "digest", string>>());

/**
 * What one caller's models wrote after they had read untrusted text. A sub-agent's task, a summary or a saved memory
 * returns as a user's or the system's message, and must not gain their trust.
 */
export class Returns {
  #lookUps = 0;
  readonly #get = memo((key: string) => this.store.get(key));

  private readonly store: Store;

  constructor(
    store: Store,
    private readonly exchange: Exchange,
  ) {
    this.store = contentStore(store, exchange);
  }

  /** Must end before the reply does. */
  async remember(said: readonly Said[]): Promise<void> {
    for (const { utterance, anchors } of said) {
      const id = this.#key("text", JSON.stringify({ ...utterance, time: 0 }));
      const keys = [
        ...anchors.map((tail) => this.#key("tail", tail)),
        ...utterance.foreign.map((each) => this.#key("address", each)),
      ];
      const ttl = KEPT_MS[utterance.kind];
      const writes = [
        this.store.set(id, utterance, ttl),
        ...[...new Set(keys)].map((key) => this.#anchor(key, id, ttl)),
      ];
      await Promise.all(writes).catch(this.exchange.trace.withoutStore);
    }
  }

  /** The context for the gate. The request's edits are made without it, so that they stay the same from turn to turn. */
  async recognise(context: Context, hidesText: boolean): Promise<Context> {
    const candidates = candidatesIn(context, hidesText);
    // The same words in another conversation may have another writer, so what was found holds for this one alone.
    const first = context.conversation.turns.find((turn) => turn.role === "assistant");
    const conversation =
      first &&
      JSON.stringify([first.parts[0]?.text.slice(0, 200), first.calls[0]?.id, first.calls[0]?.arguments.slice(0, 200)]);
    const found = await Promise.all(candidates.map((each) => this.#known(each, conversation, context))).catch(
      this.exchange.trace.withoutStore,
    );
    return found?.some((each) => each.length > 0) ? relabel(context, candidates, found) : context;
  }

  async #anchor(key: string, id: string, ttl: number): Promise<void> {
    const earlier = anchorSchema.safeParse(await this.store.swap(key, { version: 1, ids: [id] }, ttl)).data?.ids;
    if (!earlier) return;
    // The oldest stays, and so does the longest life, since that one may be a memory.
    const ids = [...new Set([id, ...earlier.slice(0, MAX_SHARING - 2), ...earlier.slice(-1)])];
    await this.store.set(
      key,
      { version: 1, ids },
      key.includes("address") ? KEPT_MS.memory : Math.max(ttl, KEPT_MS.returned),
    );
  }

  async #known(candidate: Placed, conversation: string | undefined, context: Context): Promise<readonly Found[]> {
    const { texts } = knownIn(this.store);
    const scope = candidate.place === "system" ? "" : conversation;
    const digest = scope === undefined ? undefined : this.#digestOf(candidate, scope);
    const known = digest && texts.get(digest);
    if (known) return known;
    if (this.#lookUps > MAX_OF_REQUEST) return [];
    const found = await this.#lookUp(candidate, context);
    if (digest) texts.set(digest, found);
    return found;
  }

  #digestOf({ passage: { part, offset }, place, text }: Placed, scope: string): string {
    const digests = digestsOf(part);
    const known = digests.get(offset);
    if (known?.text === text && known.place === place && known.scope === scope) return known.digest;
    const digest = this.#key(place, `${scope}:${text}`);
    digests.set(offset, { text, place, scope, digest });
    return digest;
  }

  async #lookUp(candidate: Candidate, { policy }: Context): Promise<Found[]> {
    const { text, place } = candidate;
    const { systemLines } = knownIn(this.store);
    const ends = <T>(all: readonly T[]): T[] =>
      all.filter((_, index) => Math.min(index, all.length - index) < MAX_OF_TEXT);
    const [endings, addresses] = [ends(endingsIn(text)), ends(addressesIn(text, lexiconOf(policy)))];
    const lineKey = memo(({ start, end }: Span) => this.#key("line", text.slice(start, end)));
    const open = place === "system" ? endings.filter(({ line }) => !systemLines.has(lineKey(line))) : endings;
    const keys = [
      ...open.map(({ tail }) => this.#key("tail", tail)),
      ...addresses.map(({ target }) => this.#key("address", target.value)),
    ];
    this.#lookUps += keys.length;
    const anchors = (await Promise.all(keys.map(this.#get))).map((value) =>
      value ? anchorSchema.safeParse(value).data : undefined,
    );
    const anchored = new Set(open.flatMap(({ line }, index) => (anchors[index] ? line : [])));
    for (const { line } of place === "system" ? open : [])
      if (!anchored.has(line)) systemLines.set(lineKey(line), true);

    // An anchor that few texts share tells the most.
    const rarestFirst = anchors.flatMap((anchor) => (anchor ? [anchor.ids] : [])).sort((a, b) => a.length - b.length);
    const ids = [...new Set(rarestFirst.flat())].slice(0, MAX_SHARING);
    const found = await Promise.all(
      ids.map(async (id) => {
        const utterance = utteranceSchema.safeParse(await this.#get(id)).data;
        const match = utterance && matchOf(utterance, { text, place, endings, addresses });
        if (!match || match.kind === "memory") return match;
        const own = new Map(
          keys.flatMap((key, index) =>
            anchors[index]?.ids.length === 1 && anchors[index].ids[0] === id ? [[key, anchors[index]]] : [],
          ),
        );
        await Promise.all(
          [[id, utterance] as const, ...own].map(([key, value]) => this.store.set(key, value, KEPT_MS.returned)),
        );
        return match;
      }),
    );
    return found.filter((each) => each !== undefined);
  }

  #key(kind: string, text: string): string {
    return `said:${kind}:${hash("sha256", `${this.exchange.caller}:${text}`, "base64url")}`;
  }
}
