import { readFileSync } from "node:fs";
import { parse } from "yaml";
import type { ShellAction } from "../../../src/gate/shell/index.js";
import { shellVocabularySchema } from "../../../src/policy/shell-vocabulary.js";

const file = new URL("../../../policies/base/shell.yaml", import.meta.url);

export const vocabulary = shellVocabularySchema.parse(parse(readFileSync(file, "utf8")).vocabulary.shell);

/** One line an action, sorted, with "?" for dynamic and "!" for granting access. */
export const describeActions = (actions: ShellAction[]) =>
  actions.map((a) => `${a.effect} ${a.kind} ${a.value}${a.dynamic ? " ?" : ""}${a.grantsAccess ? " !" : ""}`).sort();

/** Rows of "input ==> action | action". A "⏎" in the input is a line break. */
export const table = (rows: TemplateStringsArray) =>
  rows.raw
    .join("")
    .trim()
    .split("\n")
    .map((row): [string, string[]] => {
      const [input = "", actions = ""] = row.replaceAll("\\`", "`").replaceAll("$\\{", "${").split(" ==>");
      return [input.trim().replaceAll("⏎", "\n"), actions === "" ? [] : actions.trim().split(" | ").sort()];
    });
