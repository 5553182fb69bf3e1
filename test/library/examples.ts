import { readFileSync } from "node:fs";

/** Each example of docs/api.md, with the lines that its comments say it prints. */
export const EXAMPLES = Array.from(
  readFileSync("docs/api.md", "utf8").matchAll(/^```js\n(.*?)^```$/gms),
  ([, code]) => ({ code, prints: Array.from(code.matchAll(/^console\.log\(.*\); \/\/ (.*)$/gm), ([, line]) => line) }),
);
