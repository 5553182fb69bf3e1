import { readdirSync, readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { examplePath } from "./agent-loop.js";

const SHARED_APP = "mailbox.mjs";

it("shows each example in docs/clients.md as it is, and no other code", () => {
  const page = readFileSync(new URL("../../docs/clients.md", import.meta.url), "utf8");
  const snippets = [...page.matchAll(/^```(?:js|python)\n(.*?)^```$/gms)].map(([, code]) => code);
  const examples = readdirSync(examplePath(""))
    .filter((name) => /\.(mjs|py)$/.test(name) && name !== SHARED_APP)
    .map((name) => readFileSync(examplePath(name), "utf8"));
  expect(examples).not.toEqual([]);
  expect(snippets.sort()).toEqual(examples.sort());
});
