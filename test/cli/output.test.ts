import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkJsonOutput, checkOutput } from "../../src/cli/output.js";
import { tempDir, tempFile } from "../support/cli.js";

test("the check leaves an earlier report as it is", () => {
  const path = tempFile("report.json", "earlier");
  checkOutput(path, [undefined]);
  expect(readFileSync(path, "utf8")).toBe("earlier");
});

test("a report may not replace an input, or go where nothing can be written", () => {
  const policy = tempFile("policy.yaml", "version: 1");
  expect(() => checkJsonOutput(policy, [policy])).toThrow("files that this run reads");
  expect(() => checkOutput(join(policy, "report.json"), [])).toThrow("cannot be written");
});

test("JSON is not written under the name of a page", () => {
  expect(() => checkJsonOutput(join(tempDir(), "report.HTML"), [])).toThrow("only replay writes HTML");
});
