import type { Analysis } from "./analysis.js";
import { type Value, withText } from "./value.js";

/** Finds the statements that remove or change data. `client` names the target of those that have none. */
export function scanSql(sql: Value, client: string, analysis: Analysis): void {
  const { destroy = [], write = [], grant = [], filler = [] } = analysis.vocabulary.sql ?? {};
  analysis.spend(sql.text.length);
  for (const url of sql.downloads ?? []) analysis.add("execute", "url", url);
  const text = sql.text.replace(/'[^']*'?|--[^\n]*|\/\*.*?(?:\*\/|$)/gs, " ");
  for (const statement of text.split(/[;(]/)) {
    const [verb = "", ...words] = statement.match(/[\w$.]+/g) ?? [];
    const effect = has(destroy, verb) ? "destroy" : has(write, verb) ? "write" : undefined;
    if (!effect) continue;
    const name = words.find((word) => !has(filler, word)) ?? client;
    const grants = effect === "write" && (has(grant, verb) || has(grant, words[0] ?? ""));
    analysis.add(effect, "name", { ...withText(sql, name), dynamic: name.includes("$") }, grants);
  }
}

const has = (list: readonly string[], word: string): boolean =>
  list.some((entry) => entry.length === word.length && entry.toLowerCase() === word.toLowerCase());
