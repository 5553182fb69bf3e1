import { readFileSync } from "node:fs";
import { errors, facts } from "./comments.js";
import { flags } from "./flags.js";
import { configuration, policy, rules } from "./keys.js";
import { alerts, metrics } from "./metrics.js";

const PAGES = ["docs/flags.md", "docs/keys.md", "docs/metrics.md", "docs/api.md"];
const TABLES: Readonly<Record<string, () => string>> = {
  flags,
  policy,
  facts,
  rules,
  configuration,
  metrics,
  alerts,
  errors,
};

/** Each look-up page as it should be, with what stands between its `generated` marks written anew. */
export function lookUpPages(): [path: string, text: string][] {
  return PAGES.map((path) => [
    path,
    readFileSync(path, "utf8").replace(/(<!-- generated: (\w+) -->\n).*?(?=<!-- end -->)/gs, (_, mark, name) => {
      const write = TABLES[name];
      if (!write) throw new Error(`${path}: there is no table "${name}".`);
      return `${mark}\n${write()}\n\n`;
    }),
  ]);
}
