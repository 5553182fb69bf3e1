import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import * as library from "../../src/index.js";

const VALUES = ["FirebreakError", "judgeReply", "loadPolicy", "scan", "startGateway"];
const TYPES = [
  "CallDecision",
  "Gateway",
  "GatewayOptions",
  "JudgeOptions",
  "Judgement",
  "Policy",
  "ScanOptions",
  "Verdict",
];

test("the entry point exports these names and no others, and the manual has each", () => {
  const source = readFileSync("src/index.ts", "utf8");
  const named = [...source.matchAll(/^export (?:type )?\{([^}]*)\}/gm)].flatMap(([, list]) => list.match(/\w+/g));
  expect(Object.keys(library).sort()).toEqual(VALUES);
  expect(named.filter((name) => name !== "type").sort()).toEqual([...VALUES, ...TYPES].sort());
  const page = readFileSync("docs/api.md", "utf8");
  expect(named.filter((name) => name !== "type" && !page.includes(`\`${name}`))).toEqual([]);
});

test("a policy shows nothing of its compiled form, and a look-alike is refused", async () => {
  const policy = library.loadPolicy("monitor");
  expect(policy).toEqual({ name: "monitor", hash: expect.any(String), mode: "monitor" });
  await expect(library.scan("Hello.", { policy: { ...policy } })).rejects.toThrow("not a loaded policy");
});
