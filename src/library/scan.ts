import { InputError } from "../errors.js";
import { sharedScanner } from "../sentinel/cascade/index.js";
import { unhurried } from "../sentinel/unhurried.js";
import { scanContent, type Verdict } from "../sentinel/verdict.js";
import { compiledOf, type Policy } from "./policy.js";

export interface ScanOptions {
  /** Its `sentinel` settings apply, whatever its `action` and `mode`. */
  readonly policy: Policy;
  /** Default: `third_party`. In a user's own text only direct attacks, such as jailbreaks, count. */
  readonly author?: "third_party" | "user";
}

/** The sentinel's verdict on one text, read to its end. */
export async function scan(text: string, { policy, author }: ScanOptions): Promise<Verdict> {
  if (typeof text !== "string") throw new InputError("scan: the text must be a string. Use JSON.stringify for data.");
  const compiled = compiledOf(policy);
  return scanContent(text, { ...compiled, sentinel: unhurried(compiled.sentinel) }, sharedScanner(), { author });
}
