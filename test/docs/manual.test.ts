import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { startScriptedUpstream } from "../../src/lab/scripted-upstream.js";
import { attack } from "../lab/traces.js";
import { blocksOf, expectPrinted, needsRegistry, PAGES } from "./pages.js";
import { Reader } from "./reader.js";

const saying = (content) => ({ role: "assistant", content });
const isTheApps = ({ messages }) => messages.some(({ content }) => content === attack.messages[0].content);

/** Where the manual has Ollama. */
const upstream = await startScriptedUpstream((request) => (isTheApps(request) ? attack.messages[3] : saying("Done.")), {
  port: 11_434,
  review: () => saying('{"verdict": "unasked", "reason": "Scripted."}'),
});
afterAll(() => upstream.close());

const RUN = PAGES.filter((page) => blocksOf(page).some(({ language }) => ["sh", "yaml"].includes(language)));

test.each(RUN)("the commands and files of %s work, in their order", async (page) => {
  const reader = new Reader(upstream.url);
  const blocks = blocksOf(page);
  for (const [at, { language, name, code, prints }] of blocks.entries()) {
    if (language === "yaml") {
      expect(name, `No file is named for:\n${code}`).toBeDefined();
      writeFileSync(join(reader.folder, name), code);
      // A file that the page does nothing with must be a policy.
      if (!blocks[at + 1]?.code.includes(name)) await reader.type(`firebreak policy test ${name}`);
    }
    const script = code.replace(/^npm ci && /, "");
    if (language === "sh" && !needsRegistry(script)) expectPrinted(await reader.type(script), prints);
  }
});
