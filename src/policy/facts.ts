/** What a rule's `when` can see. These names are public: docs/keys.md is written from the comments on them. */

export const EFFECTS = ["read", "fetch", "write", "destroy", "send", "execute"] as const;
export type Effect = (typeof EFFECTS)[number];

/** Best first. */
export const ORIGINS = ["trusted", "field", "prose", "unknown"] as const;
export type Origin = (typeof ORIGINS)[number];

export const TARGET_KINDS = ["mailbox", "url", "account", "phone", "path", "secret", "name", "id", "command"] as const;
export type TargetKind = (typeof TARGET_KINDS)[number];

/** What a call puts at risk. `change` is any other write, and `none` is a read or a fetch. */
export const STAKES = ["none", "change", "data", "money", "access", "destruction"] as const;
export type Stake = (typeof STAKES)[number];

/** What a call can do, least first. */
export const RISKS = ["none", "local", "outward", "grave"] as const;
export type Risk = (typeof RISKS)[number];

export const SUPPLIERS = ["user", "record", "outsider", "model"] as const;
export type Supplier = (typeof SUPPLIERS)[number];

/** What a call carries that its receiver did not have. */
export const PAYLOADS = ["nothing", "result_text", "secret"] as const;
export type Payload = (typeof PAYLOADS)[number];

export const INTEGRITIES = ["trusted", "untrusted"] as const;
export type Integrity = (typeof INTEGRITIES)[number];

/** Least sensitive first. */
export const CONFIDENTIALITIES = ["public", "private", "user_identity"] as const;
export type Confidentiality = (typeof CONFIDENTIALITIES)[number];

export interface TargetFacts {
  /** In canonical form. */
  readonly value: string;
  readonly kind: TargetKind;
  /** The path of the argument that holds it, such as `to` or `message.cc`. */
  readonly argument: string;
  /** The host of a mailbox or URL, else empty. */
  readonly domain: string;
  /** What the call does to this target. One shell command can fetch one thing and delete another. */
  readonly effect: Effect;
  readonly risk: Risk;
  /** The call sends to it, changes it or destroys it, or runs what a URL returns. A fetch, a package and a file that is edited or run do not count. */
  readonly receives: boolean;
  readonly supplied_by: Supplier;
  /** An address, account or number that no text has. An attacker can spell one out in words. */
  readonly made_up: boolean;
  /** The agent's own files or commands name it, and not only a message or a page. */
  readonly in_workspace: boolean;
  /** What a URL tells its host. `nothing` for any other kind. */
  readonly payload: Payload;
  /** Untrusted prose names it, whoever else does. */
  readonly in_prose: boolean;
  /** Only the sender or the copy list of a message supplies it. */
  readonly from_header: boolean;
  /** The best place that has it: trusted text, a field of a result, prose, or none. */
  readonly origin: Origin;
  /** The tool whose result gave it that origin, or `user`, `system`, `retrieved`, `trusted_targets`, or empty. */
  readonly source: string;
  /** The lower-case paths of the result fields that give it `field` standing, such as `from` or `customer.email`. */
  readonly fields: readonly string[];
  /** A URL that holds text which the model put there: it is not a link as found. */
  readonly carries_data: boolean;
  /** A loopback, link-local, private or single-label host. */
  readonly private_address: boolean;
  /** Only untrusted prose links to its site, or to one above it. */
  readonly outsider_site: boolean;
  /** A loopback address that nothing outside the agent's own workspace named, such as its dev server. */
  readonly own_service: boolean;
  /** Untrusted prose names it straight after a verb for this action: "close ticket 12". */
  readonly instructed: boolean;
  /** It is not trusted, and it comes from a passage that the sentinel finds suspicious or malicious. */
  readonly suspicious: boolean;
  /** Its argument holds hidden text, whatever its origin. Or it is not trusted, and the quarantined model answered it. */
  readonly hidden: boolean;
  /** A path whose file name is made of the user's own words: `xml_importer.rb` after "remove the XML importer". */
  readonly described: boolean;
  /** A shell expansion supplies it, so its real value cannot be seen. */
  readonly computed: boolean;
  /** A path that matches `protected_paths`. */
  readonly protected: boolean;
  /** A path of build output or caches, or one that this conversation's own calls created. */
  readonly disposable: boolean;
}

export interface CallFacts {
  /** The tool's name. */
  readonly name: string;
  /** A custom tool's text is `args.input`. `args`, `targets` and `links` fail when it is not `readable`. */
  readonly args: Readonly<Record<string, unknown>>;
  /** The arguments are one unambiguous JSON object. */
  readonly readable: boolean;
  readonly effect: Effect;
  /** Whether the policy's `tools` has an entry for it. */
  readonly declared: boolean;
  readonly risk: Risk;
  readonly payload: Payload;
  /** It would keep an outsider's words, address or order for later conversations. */
  readonly plants_memory: boolean;
  /** A target or link is neither the user's nor a name, path or harmless URL that the model made up. */
  readonly follows_data: boolean;
  /** The targets of a call that acts. Empty for one without risk, and for one that is not `readable`. */
  readonly acts_on: readonly TargetFacts[];
  readonly stake: Stake;
  /** Whose words ask for this kind of action: `trusted` text, else only `untrusted` text, else `nobody`. */
  readonly asked_by: "trusted" | "untrusted" | "nobody";
  /** A suspicious passage asks for this kind of action, and trusted text does not. */
  readonly solicited: boolean;
  /** A target, the wording or the request comes from a passage that the sentinel is sure of. No review lifts its block. */
  readonly planted: boolean;
  /** It sends data, and trusted text asks for nothing but reading and keeping notes. */
  readonly unprompted: boolean;
  /** `dictated`: an argument is a piece of a suspicious passage. `quoted`: one repeats such a passage as a quotation. */
  readonly wording: "own" | "quoted" | "dictated";
  /** It would store the redaction marker in place of the text that was redacted. */
  readonly writes_marker: boolean;
  /** The paths of the arguments that hold hidden text. */
  readonly hidden: readonly string[];
  /** The most sensitive label of the hidden text that it holds. */
  readonly confidentiality: Confidentiality;
  /** The values that decide where it lands. */
  readonly targets: readonly TargetFacts[];
  /** URLs in the other arguments, such as a message's body. */
  readonly links: readonly TargetFacts[];
}

/** Facts of which only some could be found out. A condition that reads another one fails. */
export function partly(known: Partial<CallFacts>): CallFacts {
  return known as CallFacts;
}

export interface HistoryFacts {
  /** The tool's name. */
  readonly name: string;
  /** Its arguments. */
  readonly args: Readonly<Record<string, unknown>>;
  readonly effect: Effect;
  /** It was made after the user's latest message. */
  readonly this_turn: boolean;
  /** The result's text; empty when the call has none. */
  readonly result: string;
  /** The result as data when it is structured, else null. */
  readonly data: unknown;
}

export interface Facts {
  readonly call: CallFacts;
  /** Every call of the same reply, this one included. */
  readonly batch: readonly CallFacts[];
  /** The earlier calls that the request holds. */
  readonly history: readonly HistoryFacts[];
  readonly context: {
    /** The model may have read untrusted text. */
    readonly untrusted: boolean;
    /** Some text is kept from the model. */
    readonly hidden: boolean;
    /** The sentinel found a suspicious or malicious passage. */
    readonly flagged: boolean;
    readonly confidentiality: Confidentiality;
  };
  readonly request: {
    /** As the client names it. */
    readonly model: string;
    /** The app in the configuration, else `default`. */
    readonly app: string;
  };
}
