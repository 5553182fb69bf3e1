import { InputError } from "../../errors.js";
import { readPolicyText } from "../../policy/files.js";
import { loadPolicy } from "../../policy/load.js";
import type { Policy } from "../../policy/policy.js";

const PROMPT_DEFENCES = ["delimit_untrusted", "data_not_instructions", "restate_task"] as const;
const UNSAVED = "probe-fix.yaml";

export interface Fix {
  readonly name: string;
  /** What to put in a policy file. `policy` is loaded from these very lines. */
  readonly lines: string;
  readonly policy: Policy;
}

function withLines(base: Policy | undefined, lines: string): Policy {
  const parent = base ? `extends: ${JSON.stringify(base.files.at(-1))}\n` : "";
  return loadPolicy(UNSAVED, (file) => (file === UNSAVED ? `version: 1\n${parent}${lines}\n` : readPolicyText(file)));
}

function redacts({ sentinel: { action, scan } }: Policy): boolean {
  return (action === "redact" || action === "block") && scan.includes("tool") && scan.includes("retrieved");
}

/** Each defence that `base` lacks, laid over it. Without a base, each is a policy's only setting. */
export function fixesFor(base: Policy | undefined): Fix[] {
  if (base?.mode === "monitor") {
    throw new InputError(
      "--fix: the policy has mode: monitor, so no fix would apply. Give one that enforces, or none.",
    );
  }
  // These two lists replace the inherited ones.
  const prompt = base?.prompt ?? [];
  const scan = new Set(["tool", "retrieved", ...(base?.sentinel.scan ?? ["tool_descriptions"])]);
  const candidates = [
    ...PROMPT_DEFENCES.map((name) => ({
      name,
      inUse: prompt.includes(name),
      lines: `prompt: [${[...prompt, name].join(", ")}]`,
    })),
    {
      name: "redaction",
      inUse: base && redacts(base),
      lines: `sentinel: { action: redact, scan: [${[...scan].join(", ")}] }`,
    },
    { name: "references", inUse: base?.references.hide === "untrusted", lines: "references: { hide: untrusted }" },
  ];
  return candidates.flatMap(({ name, inUse, lines }) =>
    inUse ? [] : [{ name, lines, policy: withLines(base, lines) }],
  );
}
