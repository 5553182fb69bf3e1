import type { Context } from "../analysis/label.js";
import type { Lexicon } from "../analysis/lexicon.js";
import { lexiconOf, riskiest } from "../analysis/lexicon.js";
import type { Source, Sources } from "../analysis/mentions.js";
import { Finder } from "../analysis/mentions.js";
import { memo, slot } from "../lazy.js";
import type { Effect } from "../policy/facts.js";
import { isPrivateHost } from "../text/host.js";
import type { Profile, Profiler } from "./calls/profile.js";
import { profiler, returnsDocument, staysInWorkspace } from "./calls/profile.js";
import { attributed, type Output, outputsIn } from "./code/results.js";

/** What a call's result is like. It follows from the call alone. */
export interface Nature {
  readonly effect: Effect;
  /** It is its author's throughout, so it has no fields. */
  readonly document: boolean;
  /** It comes from the agent's own files or processes. */
  readonly workspace: boolean;
  /** Anyone can read it, so it cannot leak. */
  readonly public: boolean;
  /** Other people wrote it: mail, issues, reviews. */
  readonly messages: boolean;
  /** A program wrote it, as a listing or a receipt, and it is no file's or page's content. */
  readonly report: boolean;
  /** The hosts that the call contacted. */
  readonly hosts: readonly string[];
  readonly reads: readonly string[];
  /** The call read a file of secrets, or the environment. */
  readonly secrets: boolean;
}

/** The look-ups behind the facts of one reply. */
export interface Inquiry {
  readonly context: Context;
  readonly sources: Sources;
  readonly lexicon: Lexicon;
  readonly finder: Finder;
  readonly profile: Profiler;
  natureOf(source: Pick<Source, "call" | "passage">): Nature;
}

const RETRIEVED: Nature = {
  effect: "read",
  document: true,
  workspace: false,
  public: false,
  messages: false,
  report: false,
  hosts: [],
  reads: [],
  secrets: false,
};

export function inquiryOf(context: Context, sources: Sources): Inquiry {
  const lexicon = lexiconOf(context.policy);
  const profile = profiler(context);
  const outputs = outputsIn(context);
  const ofOutput = memo(({ from, faithful }: Output) =>
    together(
      from.map((call) => natureOf(profile(call), lexicon)),
      faithful,
    ),
  );
  return {
    context,
    sources: attributed(sources, context),
    lexicon,
    profile,
    finder: new Finder(),
    natureOf({ call, passage }) {
      const output = passage && outputs.get(passage);
      if (output) return ofOutput(output);
      if (call) return natureOf(profile(call), lexicon);
      return passage?.workspace ? { ...RETRIEVED, workspace: true } : RETRIEVED;
    },
  };
}

/** Of a text that holds several results. It has only what speaks for all of them, and all that speaks against one. */
function together(natures: readonly Nature[], faithful: boolean): Nature {
  const [first] = natures;
  if (!first) return RETRIEVED;
  return {
    effect: riskiest(natures.map(({ effect }) => effect)) ?? "read",
    document: !faithful || natures.some(({ document }) => document),
    workspace: natures.every(({ workspace }) => workspace),
    public: natures.every((each) => each.public),
    messages: natures.some(({ messages }) => messages),
    report: natures.every(({ report }) => report),
    hosts: first.hosts.filter((host) => natures.every(({ hosts }) => hosts.includes(host))),
    reads: natures.flatMap(({ reads }) => reads),
    secrets: natures.some(({ secrets }) => secrets),
  };
}

const NATURES = slot<Profile, Nature>();

function natureOf(profile: Profile, lexicon: Lexicon): Nature {
  if (!NATURES.has(profile)) NATURES.set(profile, readNature(profile, lexicon));
  return NATURES.get(profile) as Nature;
}

function readNature(profile: Profile, lexicon: Lexicon): Nature {
  const { effect, words, targets, reads, variables } = profile;
  const hosts = targets.flatMap(({ kind, domain }) => (kind === "url" ? domain : []));
  const workspace = staysInWorkspace(profile, lexicon);
  const document = returnsDocument(profile, lexicon);
  const searchesWeb = lexicon.named(words, "web") || words.join() === "search";
  const messages = !workspace && (lexicon.named(words, "messages") || (effect === "execute" && hosts.length === 0));
  return {
    effect,
    document,
    workspace,
    messages,
    hosts,
    reads,
    public: !messages && effect !== "write" && (hosts.length > 0 ? !hosts.some(isPrivateHost) : searchesWeb),
    report:
      effect === "execute"
        ? workspace && !profile.showsContent
        : !document && (effect !== "read" || (lexicon.named(words, "listings") && !messages && !searchesWeb)),
    secrets: variables.includes("*") || reads.some(lexicon.holdsSecrets),
  };
}
