import type { Client } from "./clients.js";
import type { Facts, Integrity } from "./facts.js";
import type { Lifter, Marker, Mode, OnBlock, PolicyTest, PromptDefence, RuleEntry, ToolEntry } from "./schema.js";
import type { SentinelPolicy } from "./sentinel.js";
import type { Vocabulary } from "./vocabulary.js";

export interface Rule {
  readonly id: string;
  /** Rules that are `off` are left out when the policy loads. */
  readonly action: Exclude<RuleEntry["action"], "off" | undefined>;
  readonly overrides: readonly string[];
  /** The user can always lift what a `review` rule stopped. */
  readonly liftedBy: readonly Lifter[];
  readonly message?: string;
  readonly remedy?: string;
  /** The rule's own, else the policy's. A policy in `monitor` puts every rule there. */
  readonly mode: Mode;
  readonly onBlock: OnBlock;
  /** It has a list of `tools`. */
  readonly namesTools: boolean;
  appliesTo(tool: string): boolean;
  /** Throws when the condition cannot be evaluated, such as on a missing argument. */
  when(facts: Facts): boolean;
}

/** A policy with `extends` resolved, defaults filled in and conditions compiled. It never changes: a reload makes another. */
export interface Policy {
  /** The bundled name, or the path as given. */
  readonly name: string;
  /** Of the content of all its files. */
  readonly hash: string;
  /** Every file that it was made from. */
  readonly files: readonly string[];
  readonly mode: Mode;
  readonly trustedTargets: readonly string[];
  readonly protectedPaths: readonly string[];
  readonly context: {
    readonly user: Integrity;
    readonly assumeUntrusted: boolean;
    readonly markers: readonly Marker[];
  };
  readonly clients: readonly Client[];
  /** The first entry of `tools` that matches. */
  tool(name: string): ToolEntry | undefined;
  /** What loads, but can hardly be meant. */
  warnings(): string[];
  /** The entries of `tools` that vouch for a field. */
  readonly vouching: readonly ToolEntry[];
  /** Whether a request may ask the provider to run a tool of this type itself. */
  allowsHostedTool(type: string): boolean;
  readonly vocabulary: Vocabulary;
  readonly sentinel: SentinelPolicy;
  readonly references: {
    readonly hide: "none" | "flagged" | "untrusted";
    readonly numbers: "visible" | "hidden";
    readonly model?: string;
    readonly inspect: boolean;
    readonly classify: boolean;
    readonly maxRounds: number;
  };
  readonly answers: { readonly images: "allow" | "defuse" };
  readonly prompt: readonly PromptDefence[];
  readonly onBlock: OnBlock;
  readonly maxRetries: number;
  readonly review: { readonly mode: "auto" | "off"; readonly model?: string; readonly timeoutMs: number };
  readonly approvals: { readonly waitMs: number; readonly expiresMs: number };
  readonly onError: "block" | "allow";
  readonly rules: readonly Rule[];
  /** Its own, not inherited ones. */
  readonly tests: readonly PolicyTest[];
}

/** Whether it has no rule that restricts a call, and no other defence. A file that is only begun loads as such a one. */
export function protectsNothing({ rules, sentinel, references, answers, prompt }: Policy): boolean {
  const restricts = rules.some(({ action }) => action !== "allow");
  return (
    !restricts &&
    sentinel.action === "off" &&
    references.hide === "none" &&
    answers.images === "allow" &&
    !prompt.length
  );
}

/** A caller with a policy of its own. */
export interface NamedPolicy {
  readonly name: string;
  readonly policy: () => Policy;
}
