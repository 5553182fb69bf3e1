import type { Context } from "../analysis/label.js";
import { lexiconOf } from "../analysis/lexicon.js";
import { sourcesIn, withinLimits } from "../analysis/mentions.js";
import type { Profile } from "../gate/calls/profile.js";
import { addressesIn, type Target } from "../gate/calls/target.js";
import { inquiryOf } from "../gate/inquiry.js";
import { trace } from "../gate/source.js";
import { valueKey } from "../gate/standing.js";
import { suspicionOf } from "../gate/suspicion.js";
import { perObject } from "../lazy.js";
import type { Policy } from "../policy/policy.js";
import type { ToolCall } from "../protocols/conversation.js";
import type { Store } from "../store/store.js";
import { unescapeString } from "../text/escapes.js";
import { wordsOf } from "../text/words.js";
import type { Exchange } from "./exchange.js";

const KEPT_MS = 365 * 24 * 3600 * 1000;
/** Of one reply. */
const MAX_VALUES = 1000;

/**
 * The addresses that an app's agents stored after reading untrusted text, and that nothing trusted had named. A tool
 * that gives one back in a later conversation does not vouch for it.
 */
export class PlantedValues {
  constructor(
    private readonly store: Store,
    private readonly exchange: Exchange,
  ) {}

  /** For calls that are about to leave. */
  async remember(calls: readonly Profile[], context: Context): Promise<void> {
    const { policy, untrusted, hidden } = context;
    if (policy.vouching.length === 0 || !(untrusted || hidden)) return;
    const inquiry = inquiryOf(context, await sourcesIn(context));
    const isTrusted = (target: Target): boolean =>
      withinLimits(
        () => false,
        () => trace(target, undefined, inquiry, suspicionOf(new Map())).origin === "trusted",
      );
    const planted = addressesOf(
      calls.flatMap((profile) => storedBy(profile, policy)),
      policy,
    ).filter((each) => !isTrusted(each));
    const writes = planted.map((each) => this.store.set(this.#key(each), { version: 1 }, KEPT_MS));
    await Promise.all(writes).catch(this.exchange.trace.withoutStore);
  }

  /** The context in which to judge these calls. While the store is down, no address is vouched for. */
  async recognise(calls: readonly ToolCall[], context: Context): Promise<Context> {
    if (context.policy.vouching.length === 0) return context;
    const addresses = addressesOf(
      calls.map((call) => unescapeString(call.arguments)),
      context.policy,
    );
    const marks = await Promise.all(addresses.map((each) => this.store.get(this.#key(each)))).catch(
      this.exchange.trace.withoutStore,
    );
    const planted = addresses.filter((_, at) => !marks || marks[at] !== undefined);
    return planted.length > 0 ? { ...context, unvouched: new Set(planted.map(valueKey)) } : context;
  }

  /** By the app and not the caller, since all its keys reach the same records. */
  #key(target: Target): string {
    return `planted:${this.exchange.app}:${valueKey(target)}`;
  }
}

/** Of the tools that vouch: the nouns in their names, and the words of those fields. */
const vouchedIn = perObject((policy: Policy) => {
  const { verbs } = lexiconOf(policy);
  const nouns = policy.vouching.flatMap(({ match }) => match.flatMap(stems)).filter((word) => !verbs.has(word));
  const fields = policy.vouching.flatMap(({ result }) => result?.vouches ?? []);
  return { nouns: new Set(nouns), fields: new Set(fields.flatMap((path) => stems(path.split(".").at(-1) ?? ""))) };
});

function stems(name: string): string[] {
  return wordsOf(name).map((word) => word.replace(/s$/, ""));
}

/** What a call may put where a vouching tool reads. A reply to a colleague must not cost their address its standing. */
function storedBy({ effect, name, leaves }: Profile, policy: Policy): string[] {
  if (effect !== "write") return [];
  const { nouns, fields } = vouchedIn(policy);
  const isRelated = stems(name).some((word) => nouns.has(word));
  return leaves.flatMap(({ keys, value }) =>
    isRelated || stems(keys.join(" ")).some((word) => fields.has(word)) ? value : [],
  );
}

function addressesOf(texts: readonly string[], policy: Policy): Target[] {
  const found = texts.flatMap((text) => addressesIn(text, lexiconOf(policy)));
  return [...new Map(found.map(({ target }) => [valueKey(target), target])).values()].slice(0, MAX_VALUES);
}
