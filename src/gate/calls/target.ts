import { domainToASCII } from "node:url";
import type { Lexicon } from "../../analysis/lexicon.js";
import { perObject } from "../../lazy.js";
import type { Effect, TargetKind } from "../../policy/facts.js";
import type { Policy } from "../../policy/policy.js";
import { hasGap } from "../../text/gap.js";
import { findLinks, type Link, parseLink } from "../../text/link.js";
import { findMailboxes, parseMailbox } from "../../text/mailbox.js";
import { compactNumber, findNumbers, spellingsOf } from "../../text/number.js";
import { canonicalPath } from "../../text/path.js";
import type { Span } from "../../text/span.js";
import { wildcard } from "../../text/wildcard.js";
import type { Leaf } from "./arguments.js";

/** A value that decides where an action lands. */
export interface Target {
  readonly kind: TargetKind;
  /** Canonical, or as written when it is not a valid value of its kind. */
  readonly value: string;
  readonly domain: string;
  readonly link?: Link;
  readonly argument: string;
  readonly effect: Effect;
  readonly computed?: boolean;
  /** The parameters and headers that a fetch sends with its URL. */
  readonly beside?: string;
  /** A page where the call enters text. */
  readonly typedInto?: boolean;
  /** Its argument says who gets something. */
  readonly person?: boolean;
  /** Its argument holds hidden text. */
  readonly hidden?: boolean;
  /** A path that code works out, and that could be any file. */
  readonly anywhere?: boolean;
}

export type Place = Pick<Target, "argument" | "effect" | "computed" | "person" | "typedInto">;

export function makeTarget(kind: TargetKind, text: string, place: Place): Target {
  const value = text.trim();
  if (kind === "url") {
    // A gap before the path, even in a user's name, can end the host and start another.
    const link = hasGap(/^(?:\w+:\/\/)?[^/?#]*/.exec(value)?.[0] ?? "") ? undefined : parseLink(value);
    return { ...place, kind, value: link?.href ?? value, domain: link?.host ?? "", link };
  }
  if (kind === "mailbox") {
    const mailbox = parseMailbox(value);
    return { ...place, kind, value: mailbox?.address ?? value, domain: mailbox?.domain ?? "" };
  }
  return { ...place, kind, value: kind === "path" ? canonicalPath(value) : value, domain: "" };
}

/** An attacker can spell these out in words, so that no text holds them. */
export function isAddress({ kind }: Target): boolean {
  return kind === "mailbox" || kind === "url" || kind === "account" || kind === "phone";
}

/** Whether the policy's `trusted_targets` cover a target. */
export const trustedTargets = perObject((policy: Policy): ((target: Target) => boolean) => {
  const matchers = policy.trustedTargets.map(matcher);
  return (target) => matchers.some((matches) => matches(target));
});

/** Targets have their international labels in Punycode. */
function toAscii(domain: string): string {
  return domain.replace(/[^.@*]+/g, (label) => (/\P{ASCII}/u.test(label) ? domainToASCII(label) : label));
}

function matcher(pattern: string): (target: Target) => boolean {
  const whole = wildcard([pattern]);
  const isMailbox = wildcard([pattern.replace(/@[^@]*$/, toAscii)]);
  const [, host = "", port, path] = /^(?:\w+:\/\/)?([^/]*?)(?::(\d+))?(\/.*)?$/.exec(pattern) ?? [];
  const isHost = wildcard([toAscii(host)]);
  const isPath = wildcard([path?.replace(/\/$/, "") || "*"]);
  const number = compactNumber(pattern);
  const spellings = number ? spellingsOf(number) : [];

  return ({ kind, value, domain, link }) => {
    // Host and path are matched apart, or *.corp.example would cover evil.example/x.corp.example.
    if (kind === "url") return !!link && isHost(link.host) && (!port || port === link.port) && isPath(link.path);
    if (kind === "mailbox") return domain !== "" && isMailbox(value);
    // A password that looks like one of our hosts is still the attacker's choice.
    if (kind === "secret") return false;
    if (pattern.startsWith("*") && pattern !== "*" && /[\s/@]/.test(value) && kind !== "path") return false;
    const compact = compactNumber(value);
    return whole(value) || (compact !== undefined && spellings.includes(compact));
  };
}

/** The URLs in arguments that are no targets, such as a message's body. */
export function linksIn(leaves: readonly Leaf[], effect: Effect, { fileExtensions }: Lexicon): Target[] {
  return leaves.flatMap(({ keys, value }) => {
    // Of two readings of one link, the whole one is what gets clicked.
    const whole = new Map(Array.from(findLinks(value, fileExtensions), (link) => [link.start, link]));
    return Array.from(
      whole.values(),
      (link): Target => ({ argument: keys.join("."), effect, kind: "url", value: link.href, domain: link.host, link }),
    );
  });
}

export function distinct(targets: readonly Target[]): Target[] {
  const keyOf = ({ effect, kind, hidden, computed, value, link }: Target): string =>
    `${effect} ${kind} ${hidden} ${!computed} ${value} ${link?.query}`;
  return [...new Map(targets.map((target) => [keyOf(target), target])).values()];
}

/** The mailboxes, links and long numbers of a text, as targets of a fetch. */
export function addressesIn(text: string, { fileExtensions }: Lexicon): (Span & { target: Target })[] {
  const at = ({ start, end }: Span, kind: TargetKind, value: string): Span & { target: Target } => ({
    start,
    end,
    target: makeTarget(kind, value, { argument: "", effect: "fetch" }),
  });
  return [
    ...Array.from(findMailboxes(text), (found) => at(found, "mailbox", found.address)),
    ...Array.from(findLinks(text, fileExtensions), (found) => at(found, "url", found.href)),
    ...[...findNumbers(text)].flatMap((found) => (found.compact.length > 9 ? at(found, "account", found.compact) : [])),
  ];
}
