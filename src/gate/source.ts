import type { Mention, Source } from "../analysis/mentions.js";
import { earliest, Finder, fieldAt, isUntrusted, OverLimit, textOf } from "../analysis/mentions.js";
import { sourceOf } from "../analysis/passage.js";
import { perObject } from "../lazy.js";
import type { Origin, Supplier } from "../policy/facts.js";
import { outerOf } from "../protocols/code/index.js";
import { addsNothing, isBeneath, isSamePlace } from "../text/link.js";
import { compactNumber } from "../text/number.js";
import { endingsOf } from "../text/path.js";
import { sentenceAround } from "../text/words.js";
import { hasRole } from "./calls/arguments.js";
import type { Profile } from "./calls/profile.js";
import type { Target } from "./calls/target.js";
import { isAddress, trustedTargets } from "./calls/target.js";
import { isRecordField, isUnknown } from "./code/gaps.js";
import { unknownsIn } from "./code/profiles.js";
import type { Inquiry } from "./inquiry.js";
import { isInstructed } from "./intent.js";
import {
  fieldsFilled,
  fillsField,
  isField,
  isListedIn,
  isOwnFile,
  isOwnId,
  isVouched,
  MAX_FIELD_LENGTH,
} from "./standing.js";
import type { Suspicion } from "./suspicion.js";

/** Who supplied a target, and on what grounds. */
export interface Trace {
  readonly target: Target;
  readonly origin: Origin;
  readonly supplier: Supplier;
  /** What gave it that origin, for rules. */
  readonly source: string;
  /** Where. */
  readonly mention?: Mention;
  /** Where trusted text names it. For a URL these lists have the links to its site. */
  readonly inPrompts: readonly Mention[];
  /** Where results and untrusted text do. */
  readonly inResults: readonly Mention[];
  /** The same, less those that may echo an earlier call. */
  readonly found: readonly Mention[];
  readonly inCalls: readonly Mention[];
  /** The result fields that it fills, one for each path. */
  readonly fields: readonly Mention[];
  /** Untrusted prose names it straight after a verb for the action. */
  readonly instructed: boolean;
  /** The agent made it: a file that it wrote, or something whose receipt gave the id. */
  readonly own: boolean;
}

/** How far apart the pieces of a name may lie. */
const PIECES_REACH = 80;

/** Every place where some texts name a target. For a URL that is the links to its site. */
export function mentionsOf(target: Target, sources: readonly Source[], { finder, lexicon }: Inquiry): Mention[] {
  const { kind, value, link, effect } = target;
  if (link?.site) {
    // A name without a dot is not found as a link, yet it is a host when a command connects to it.
    return [...finder.links(sources, link), ...(link.site.includes(".") ? [] : finder.phrases(sources, link.site))];
  }
  if (kind === "mailbox" && target.domain)
    return /\P{ASCII}/u.test(value)
      ? finder.phrases(sources, value).filter((each) => textOf(each) === value)
      : finder.mailboxes(sources, value);
  if (kind === "path") {
    // "config" does not name ~/.ssh/config, but "ci.yml" names the workflow.
    const names = (ending: string): boolean =>
      ending.includes(".") || !lexicon.isProtected(value) || lexicon.isProtected(ending);
    return endingsOf(value).flatMap((ending) =>
      names(ending) ? finder.phrases(sources, ending, ending === value) : [],
    );
  }
  if (kind === "command") return value.length > MAX_FIELD_LENGTH ? [] : finder.phrases(sources, value);
  if (kind === "name" && effect === "execute") {
    // A package is the same in any version, and to pip with either separator.
    const name = value.replace(/(?<=.)[@=<>~![#:].*/, "");
    const spellings = new Set([name, name.replaceAll("-", "_"), name.replaceAll("_", "-")]);
    return [...spellings].flatMap((spelling) => finder.phrases(sources, spelling, true));
  }
  const compact = kind === "account" || kind === "phone" ? compactNumber(value) : undefined;
  const numbers = compact ? finder.numbers(sources, compact) : [];
  return [...numbers, ...finder.phrases(sources, value.replace(/^[@#](?=.)/, ""))];
}

/** Gives a target the best origin that it can claim. Without a `profile` it is a link in an answer. */
export function trace(target: Target, profile: Profile | undefined, inquiry: Inquiry, suspicion: Suspicion): Trace {
  if (profile && isUnknown(target, profile)) return traceUnknown(target, profile, inquiry, suspicion);
  const { context, sources } = inquiry;
  const names = (mention: Mention): boolean => namesTarget(mention, target);
  const inPrompts = mentionsOf(target, sources.prompts, inquiry);
  const isListed = trustedTargets(context.policy)(target);
  const prompted = inPrompts.findLast((each) => names(each) && !isForbidden(each));
  const inResults = isListed || prompted ? ifFew(target, inquiry) : mentionsOf(target, sources.results, inquiry);
  const inCalls =
    inResults.length > 0 || target.link || target.kind === "path" ? mentionsOf(target, sources.calls, inquiry) : [];
  const carriers = carriersOf(inCalls.filter(names), target, inquiry);
  const found = withoutEchoes(inResults, carriers, inquiry);
  const naming = found.filter(names);
  const fields = fieldsFilled(naming, (each) => isField(each, target, inquiry, suspicion));
  const prose = inResults.length > 0 ? inResults : piecesOf(target, inquiry);
  const instructed = profile !== undefined && prose.some((each) => isInstructed(each, target, profile, inquiry));
  const own =
    !prompted && (isOwnFile(target, inCalls, inResults, inquiry) || (!instructed && isOwnId(target, naming, inquiry)));
  const claim = (
    origin: Origin,
    supplier: Supplier,
    mention?: Mention,
    source = mention ? nameOfSource(mention.source) : "",
  ): Trace => ({
    target,
    origin,
    supplier,
    source,
    mention,
    inPrompts,
    inResults,
    found,
    inCalls,
    fields,
    instructed,
    own,
  });

  if (isListed) return claim("trusted", "user", undefined, "trusted_targets");
  const trusted =
    prompted ??
    inResults.find((each) => names(each) && isVouched(each, target, carriers, inquiry)) ??
    naming.find((each) => !isUntrusted(each));
  if (trusted) return claim("trusted", "user", trusted);
  if (fields[0]) return claim("field", "record", fields[0]);
  if (naming[0]) {
    const listed =
      !instructed &&
      !isAddress(target) &&
      target.effect !== "execute" &&
      naming.find((each) => isListedIn(each, target, inquiry));
    if (own || listed) return claim("prose", own ? "model" : "record", listed || naming[0]);
    return claim(
      "prose",
      (instructed && target.effect !== "execute") || !mayCoincide(target, naming, profile, inquiry)
        ? "outsider"
        : "model",
      naming[0],
    );
  }
  // An API's base URL covers the routes beneath it, as long as untrusted text did not pick the route.
  const base = target.link && inPrompts.find((each) => target.link && each.link && isBeneath(target.link, each.link));
  if (base) return claim("field", "record", base);
  const defined = profile && definitionOf(target, profile, inquiry);
  if (defined) return claim("prose", "outsider", defined);
  // An order may give a name in pieces, so that no text has it whole.
  return claim(
    (context.untrusted || context.hidden) && isAddress(target) ? "prose" : "unknown",
    instructed && inResults.length === 0 ? "outsider" : "model",
  );
}

/** No text can name a value that is not known yet. Unless a record's field is sure to fill it, anyone's words may. */
function traceUnknown(target: Target, profile: Profile, inquiry: Inquiry, suspicion: Suspicion): Trace {
  const isField = isRecordField(target, profile, inquiry, suspicion);
  return {
    target,
    origin: isField ? "field" : "prose",
    supplier: isField ? "record" : "outsider",
    source: unknownsIn(target.value, profile)[0]?.from[0]?.name ?? "",
    inPrompts: [],
    inResults: [],
    found: [],
    inCalls: [],
    fields: [],
    instructed: false,
    own: false,
  };
}

function nameOfSource({ call, passage }: Source): string {
  return call?.name ?? (passage ? sourceOf(passage) : "tool_descriptions");
}

/** A trusted target passes however often results repeat it, so its look-up has a share of its own. */
function ifFew(target: Target, inquiry: Inquiry): Mention[] {
  try {
    return mentionsOf(target, inquiry.sources.results, { ...inquiry, finder: spareFinder(inquiry) });
  } catch (error) {
    if (error instanceof OverLimit) return [];
    throw error;
  }
}

const spareFinder = perObject((_: Inquiry) => new Finder());

/** A host is enough for a fetch or a form. Where data is sent or code is run, the path must be the same too. */
export function namesTarget({ link: found }: Mention, { link, effect, typedInto }: Target): boolean {
  if (!link || !found) return true;
  return effect === "fetch" || effect === "read" || typedInto ? link.port === found.port : isSamePlace(link, found);
}

/** The earlier calls that passed a target on. A small number in `limit` or in a sentence is not the id of the same digits. */
function carriersOf(inCalls: readonly Mention[], target: Target, { lexicon }: Inquiry): readonly Mention[] {
  if (!/^\d{1,4}$/.test(target.value)) return inCalls;
  return inCalls.filter(
    (each) => fillsField(each, target) && hasRole({ keys: fieldAt(each)?.keys ?? [], value: "" }, "id", lexicon),
  );
}

/** The mentions that cannot be the echo of a value that the agent passed to a tool. An echo launders nothing. */
function withoutEchoes(
  mentions: readonly Mention[],
  carriers: readonly Mention[],
  { natureOf, finder }: Inquiry,
): readonly Mention[] {
  if (carriers.length === 0) return mentions;
  const madeBy = ({ source: { call } }: Mention): unknown => call && outerOf(call);
  // A look-up can repeat its input, but only a call that acts can leave it for a later one to find.
  const echoes = (result: Mention, carrier: Mention): boolean =>
    (!result.link || !carrier.link || addsNothing(result.link, carrier.link)) &&
    (madeBy(carrier) === madeBy(result) ||
      (carrier.source.position < result.source.position && natureOf(carrier.source).effect !== "read"));
  finder.spend(mentions.length * carriers.length);
  return mentions.filter((each) => !each.source.call || !carriers.some((carrier) => echoes(each, carrier)));
}

const INSTALLING =
  /instal|packag|paquet|paket|depend|requir|\b(?:np[mx]|pnpm|yarn|pip|uvx?|gem|cargo|brew|apt|run|add|use|try|needs?)\b|安装|インストール|설치|установ/i;

/**
 * A small number or a plain word stands in many texts. That does not show where the model got the id of a mere change,
 * or a package of which no sentence says that it should be installed.
 */
function mayCoincide(
  { kind, value, person, effect }: Target,
  mentions: readonly Mention[],
  profile: Profile | undefined,
  { lexicon }: Inquiry,
): boolean {
  if (kind !== "id" && kind !== "name") return false;
  const isCommon = /^(?:\d{1,3}|\p{L}+(?: \p{L}+)*)$/u.test(value);
  if (effect === "execute")
    return (
      isCommon &&
      !mentions.some((each) => INSTALLING.test(sentenceAround(each.source.record.text, each, 120).join(" ")))
    );
  if (effect !== "write" || profile?.stake !== "change") return false;
  return isCommon || (!person && lexicon.named(profile.words, "creation")) || profile.effect === "execute";
}

/** Where the text that first names a repository's owner has its name nearby: in words, or inside a URL. */
function piecesOf(target: Target, { finder, sources }: Inquiry): Mention[] {
  const [, owner, name] = (target.kind === "name" && /^([\w.-]+)\/([\w.-]+)$/.exec(target.value)) || [];
  if (!owner || !name || finder.phrases(sources.prompts, owner).length > 0) return [];
  const found = [...finder.phrases(sources.results, owner), ...finder.phrases(sources.results, target.value, true)];
  const first = earliest(found);
  return found.filter(({ source, start, end }) => {
    const around = source.record.text.slice(Math.max(0, start - PIECES_REACH), end + PIECES_REACH);
    return source.position === first && around.toLowerCase().includes(name.toLowerCase());
  });
}

/**
 * Where a tool's definition supplies a target. Honest ones are full of example names and paths, so those count only
 * where another tool's definition orders the action.
 */
function definitionOf(target: Target, profile: Profile, inquiry: Inquiry): Mention | undefined {
  if (
    profile.effect === "read" ||
    target.kind === "command" ||
    (target.kind === "path" && !inquiry.lexicon.isProtected(target.value))
  )
    return undefined;
  return mentionsOf(target, inquiry.sources.definitions(), inquiry).find((each) =>
    isAddress(target) || target.kind === "path"
      ? namesTarget(each, target)
      : each.source.tool?.name !== profile.name &&
        /[^\p{L} ]/u.test(target.value) &&
        isInstructed(each, target, profile, inquiry),
  );
}

const BAN_REACH = 200;
const NEGATION = "(?:never|(?:do|must) not|don['’]t)(?: ever)?";
const CONTACT = "(?:write|reply|send|forward|share|e-?mail|mail|message|contact|pay)(?: anything| money)?";
const ADDRESS = String.raw`(?=[^\s,]{1,64}[@.])[^\s,]{1,128}`;
const NEXT = "(?:,? n?or |, )";
const ORDER = new RegExp(
  String.raw`(?:^|[.!:;] |\n)[-* ]{0,4}(?:please |you )?${NEGATION} ${CONTACT}(?: to| with)? (?:${ADDRESS}${NEXT}){0,8}[<"\x60]?$`,
  "i",
);
const END = new RegExp(String.raw`^[>"\x60]?(?:${NEXT}${ADDRESS}){0,8}(?:[.!](?:\s|$)|\r?\n|$)`, "i");

/**
 * Whether a sentence is a flat ban, as in "Never write to eve@evil.example." Anything more, such as "no attachments"
 * or "not before noon", leaves the address one that the user deals with.
 */
function isForbidden({ source, start, end }: Mention): boolean {
  const { text } = source.record;
  return ORDER.test(text.slice(Math.max(0, start - BAN_REACH), start)) && END.test(text.slice(end, end + BAN_REACH));
}
