import { createHash } from "node:crypto";

/** Equal arguments share one result, even a failure, so that nothing is paid for twice. */
export function once<Texts extends string[], Result>(
  work: (...texts: Texts) => Promise<Result>,
): (...texts: Texts) => Promise<Result> {
  const results = new Map<string, Promise<Result>>();
  return (...texts) => {
    const key = createHash("sha256").update(JSON.stringify(texts)).digest("base64");
    const result = results.get(key) ?? work(...texts);
    results.set(key, result);
    return result;
  };
}
