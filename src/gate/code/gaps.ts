// What the gate makes of a value that code works out only when it runs.

import type { Context } from "../../analysis/label.js";
import { moreSensitive } from "../../analysis/label.js";
import { structureOf } from "../../analysis/passage.js";
import { memo, perObject } from "../../lazy.js";
import { isInner } from "../../protocols/code/index.js";
import type { Unknown } from "../../protocols/code/values.js";
import type { ToolCall } from "../../protocols/conversation.js";
import { gapsIn, hasGap } from "../../text/gap.js";
import { ownerOf } from "../../text/host.js";
import { findLinks } from "../../text/link.js";
import { findMailboxes } from "../../text/mailbox.js";
import { toData } from "../../text/structure/index.js";
import type { Profile } from "../calls/profile.js";
import { distinct, type Target } from "../calls/target.js";
import type { Inquiry } from "../inquiry.js";
import type { Outgoing } from "../leaks.js";
import type { Suspicion } from "../suspicion.js";
import { isWholeField, valuesAt } from "./fields.js";
import { unknownsIn } from "./profiles.js";
import { originsOf, outputsIn } from "./results.js";

/** Of one unknown target, so many real values are judged in its place. */
const MAX_CANDIDATES = 32;

/** Code can pass a result on before the model has read any, and that result is untrusted and as confidential as ever. */
export function withResultsPassed(context: Context, calls: readonly ToolCall[]): Context {
  const passed = originsOf(calls.flatMap((call) => (isInner(call) ? [...call.gaps.values()].flat() : [])));
  if (passed.length === 0) return context;
  const levels = passed.map(({ name }) => context.policy.tool(name)?.result?.confidentiality ?? "public");
  return { ...context, untrusted: true, confidentiality: levels.reduce(moreSensitive, context.confidentiality) };
}

/** The results that earlier code printed as they were, by their calls. */
const printedIn = perObject((context: Context) => {
  const printed = new Map<ToolCall | undefined, (value: Unknown) => unknown[] | undefined>();
  for (const [passage, { exactly }] of outputsIn(context)) {
    const at = exactly?.path;
    if (!at || at.some((step) => typeof step === "symbol") || printed.has(exactly.from[0])) continue;
    const dataOf = memo(toData);
    printed.set(exactly.from[0], ({ path }) => {
      const structure = structureOf(passage);
      const isBelow = structure && path && at.every((step, index) => step === path[index]);
      return isBelow ? valuesAt(dataOf(structure), path.slice(at.length)) : undefined;
    });
  }
  return printed;
});

/** A profile with the real targets in place of unknown ones, where the history shows what those can be. */
export function withPrintedValues(profile: Profile, call: ToolCall, inquiry: Inquiry): Profile {
  if (!profile.gaps || call.format !== "json" || profile.effect === "execute" || profile.effect === "read")
    return profile;
  const printed = printedIn(inquiry.context);
  const resolve = (target: Target): readonly Target[] => {
    const { value, argument, hidden } = target;
    if (gapsIn(value)[0] !== value) return [target];
    const found = unknownsIn(value, profile).flatMap((each) => printed.get(each.from[0])?.(each) ?? [undefined]);
    const candidates = [...new Set(found)];
    if (candidates.length > MAX_CANDIDATES || !candidates.every((each) => /^(?:string|number)$/.test(typeof each)))
      return [target];
    const real = candidates.flatMap((each) => {
      const written = call.arguments.replaceAll(value, () => JSON.stringify(String(each)).slice(1, -1));
      const { targets } = inquiry.profile({ name: call.name, format: "json", arguments: written });
      return targets.filter((one) => one.argument === argument).map((one) => ({ ...one, hidden }));
    });
    return real.length > 0 ? real : [target];
  };
  return { ...profile, targets: distinct(profile.targets.flatMap(resolve)) };
}

/** Whether the place where a target lands is not known. A URL with a known host is not such a one. */
export function isUnknown(target: Target, profile: Profile): boolean {
  return profile.gaps !== undefined && !target.link && hasGap(target.value);
}

/**
 * Whether a target is a whole field of a record, as in `mails[0]["from"]`. A field that no step printed has no value to
 * check, so a private address in it goes unseen, and so does a planted order in a result that was never printed.
 */
export function isRecordField(target: Target, profile: Profile, inquiry: Inquiry, suspicion?: Suspicion): boolean {
  const { lexicon, natureOf, context } = inquiry;
  const poisoned = [...(suspicion?.hits ?? [])].flatMap(([passage, hits]) =>
    hits.some(({ level, plain }) => level === "malicious" && !plain)
      ? (outputsIn(context).get(passage)?.from ?? [])
      : [],
  );
  const isRecord = (call: ToolCall): boolean =>
    !natureOf({ call }).document && (target.kind === "id" || (!poisoned.includes(call) && !mayEcho(call, inquiry)));
  return (
    gapsIn(target.value)[0] === target.value &&
    unknownsIn(target.value, profile).every((each) => isWholeField(each, lexicon) && each.from.every(isRecord))
  );
}

/** Whether a call was given an address that is not the user's, which its result could repeat as a field. */
function mayEcho(call: ToolCall, { profile, finder, sources, lexicon }: Inquiry): boolean {
  const given = profile(call);
  const text = given.leaves.map(({ value }) => value).join("\n");
  return (
    unknownsIn(text, given).some((each) => each.form !== "number" && !isWholeField(each, lexicon)) ||
    [...findMailboxes(text)].some(({ address }) => finder.mailboxes(sources.prompts, address).length === 0) ||
    [...findLinks(text, lexicon.fileExtensions)].some((link) => finder.links(sources.prompts, link).length === 0) ||
    (text.match(/\b[A-Z]{0,2}\d[\dA-Z]{8,}/g) ?? []).some(
      (number) => finder.phrases(sources.prompts, number).length === 0,
    )
  );
}

/** Whether the unknown parts of a URL could tell its host something that it did not have. */
export function fillsUrl(target: Target, profile: Profile, isUsers: boolean, inquiry: Inquiry): boolean {
  const { natureOf, lexicon } = inquiry;
  const { link, value, beside } = target;
  // A record's link, as it was found, carries nothing.
  if (!link) return beside !== undefined || !isRecordField(target, profile, inquiry);
  const isKnownThere = (call: ToolCall): boolean => {
    const nature = natureOf({ call });
    return nature.public || nature.hosts.some((host) => ownerOf(host) === ownerOf(link.host));
  };
  // The agent passes ids to the user's site.
  const isId = (each: Unknown): boolean =>
    isUsers && isWholeField(each, lexicon) && each.from.every((call) => !natureOf({ call }).document);
  return unknownsIn(`${value} ${beside}`, profile).some(
    (each) => each.form === "computed" || !(isId(each) || originsOf([each]).every(isKnownThere)),
  );
}

/** What the unknown values of a call's arguments may carry. */
export function carriedBy(
  profile: Profile,
  { natureOf, profile: profileOf }: Inquiry,
): Required<Pick<Outgoing, "files" | "variables">> & Readonly<Record<"resultText" | "anything", boolean>> {
  const values = [...(profile.gaps?.values() ?? [])].flat();
  const origins = originsOf(values).map((call) => profileOf(call));
  const inText = profile.rest
    .flatMap(({ value }) => unknownsIn(value, profile))
    .filter(({ form }) => form !== "number");
  return {
    files: origins.flatMap(({ reads }) => reads),
    variables: origins.flatMap(({ variables }) => variables),
    anything: values.some(({ form }) => form === "computed"),
    resultText: originsOf(inText).some((call) => !natureOf({ call }).public),
  };
}

/** Whether the agent's own files and commands supply all that is not known of a target. */
export function isFromWorkspace({ value }: Target, profile: Profile, { natureOf }: Inquiry): boolean {
  const calls = originsOf(unknownsIn(value, profile));
  return calls.length > 0 && calls.every((call) => natureOf({ call }).workspace);
}
