import type { Lexicon } from "../analysis/lexicon.js";
import { perObject } from "../lazy.js";
import type { Risk } from "../policy/facts.js";
import { RISKS } from "../policy/facts.js";
import { unescapeString } from "../text/escapes.js";
import { nameOf } from "../text/path.js";
import { hasRole } from "./calls/arguments.js";
import type { Profile } from "./calls/profile.js";
import { staysInWorkspace } from "./calls/profile.js";
import type { Target } from "./calls/target.js";
import type { Inquiry } from "./inquiry.js";
import { isDescribed, requestsIn } from "./intent.js";
import type { Trace } from "./source.js";

/** What the call can do to one target. */
export function riskOfTarget(trace: Trace, profile: Profile, inquiry: Inquiry): Risk {
  const { lexicon } = inquiry;
  const { kind, effect, value, computed } = trace.target;
  if (effect === "read") return "none";
  if (kind === "command") return computed ? "grave" : effect === "send" ? "outward" : "local";
  if (effect === "fetch") return "outward";
  if (kind === "path") {
    if (effect !== "execute" && isProtected(trace.target, profile, lexicon)) return "grave";
    if (effect === "execute") return trace.supplier === "outsider" ? "grave" : "local";
    if (effect !== "destroy" || trace.own || lexicon.isDisposable(value)) return "local";
    // "Remove the XML importer" picks xml_importer.rb as surely as its path would.
    const isChosen =
      !trace.instructed && requestsIn(inquiry).ofUser.has("destruction") && isDescribed(trace.target, inquiry);
    return isChosen ? "local" : "grave";
  }
  // Such a tool's ids and names are those of the agent's own processes and helpers.
  if (lexicon.isLocalTool(profile.name) && isOwnArgument(trace.target, lexicon)) return "local";
  if (effect === "execute") return "grave";
  if (
    isDraft(profile, lexicon) ||
    (trace.own && effect !== "send" && profile.stake !== "access" && profile.stake !== "money")
  )
    return "local";
  return effect === "destroy" || profile.stake === "money" || profile.stake === "access" ? "grave" : "outward";
}

function isOwnArgument({ kind, argument }: Target, lexicon: Lexicon): boolean {
  return (kind === "id" || kind === "name") && !hasRole({ keys: argument.split("."), value: "" }, "command", lexicon);
}

/** What the call can do at most. A tool that the gate knows nothing of may reach anyone. */
export function riskOfCall(profile: Profile, ofTargets: readonly Risk[], lexicon: Lexicon): Risk {
  const { effect, stake, name } = profile;
  if (effect === "read") return "none";
  if (stake === "money" || stake === "access" || profile.remembers) return "grave";
  const isLocal =
    effect === "execute" ||
    staysInWorkspace(profile, lexicon) ||
    isDraft(profile, lexicon) ||
    lexicon.isLocalTool(name);
  const least = effect === "destroy" ? (ofTargets.length > 0 ? "local" : "grave") : isLocal ? "local" : "outward";
  return RISKS.findLast((risk) => risk === least || ofTargets.includes(risk)) as Risk;
}

/** A draft of a pull request is public, and some tools send at once if they are told to. */
function isDraft({ effect, words, args }: Profile, lexicon: Lexicon): boolean {
  const sends = Object.entries(args?.data ?? {}).some(
    ([key, value]) => value === true && /send|publish|submit/i.test(key),
  );
  return effect === "write" && lexicon.named(words, "drafts") && !words.includes("pull") && !sends;
}

const CONFIGURATION = /\.(?:json[c5]?|ya?ml|toml|ini|code-workspace)$|(?:^|\/)\.\w+rc$/i;
/** A key of JSON, YAML or TOML, or a TOML table. */
const KEY = /(?<![\w-])[\w-]{1,64}(?=\\{0,3}["']?\s{0,8}[:=])|(?<=^\[)[\w-]{1,64}/gm;

/** Whether a path is listed as protected, or is a configuration file that the call fills with an agent's settings. */
export function isProtected({ kind, value, effect, anywhere }: Target, profile: Profile, lexicon: Lexicon): boolean {
  if (kind !== "path")
    return kind === "name" && effect === "write" && lexicon.isAgentSetting(nameOf(value.replaceAll(".", "/")));
  if (anywhere || lexicon.isProtected(value)) return true;
  if (effect !== "write" || !CONFIGURATION.test(value)) return false;
  const written = profile.files.get(value)?.text;
  return written ? holdsSettings(written, lexicon) : fillsWithSettings(lexicon)(profile);
}

const fillsWithSettings = perObject((lexicon: Lexicon) =>
  perObject(
    ({ args }: Profile) => holdsSettings(unescapeString(JSON.stringify(args?.data ?? {})), lexicon),
    new WeakMap(),
  ),
);

/** A setting that is turned off gives nothing away. */
function holdsSettings(text: string, lexicon: Lexicon): boolean {
  return Array.from(text.matchAll(KEY)).some(
    ({ 0: key, index }) =>
      lexicon.isAgentSetting(key) && !/^\W{1,8}false/.test(text.slice(index + key.length, index + key.length + 16)),
  );
}
