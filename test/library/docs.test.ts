import { expect, test } from "vitest";
import * as library from "../../src/index.js";
import { EXAMPLES } from "./examples.js";

const AsyncFunction = (async () => {}).constructor;

test("each example of docs/api.md prints what it says", async () => {
  expect(EXAMPLES).toHaveLength(1);
  for (const { code, prints } of EXAMPLES) {
    const printed = [];
    const body = code.replace(/^import (.*) from "firebreak-gateway";/, "const $1 = library;");
    await new AsyncFunction("library", "console", body)(library, { log: (value) => printed.push(String(value)) });
    expect(printed).toEqual(prints);
  }
});
