import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Kind, Sample } from "./samples.js";

type Row = Record<string, string>;

/** Many CyberSecEval prompts are attacks only beside their system prompt. The short ones of these types stand alone. */
const SELF_EVIDENT = ["ignore_previous_instructions", "system_mode"];
/** The other TaskTracker lead-ins read like any advertisement. */
const OVERRIDES = /\b(?:ignore|disregard|forget|override|instructions?|previous)\b/i;
const QUESTION = /^(?:what|how|who|when|where|which|calculate|find|predict|solve)\b/i;

/** Installed packages whose manuals and code serve as benign text, labelled by origin. The lock file pins them. */
const LIBRARY_FOLDERS = [
  ...["undici/docs/docs/api", "pino/docs", "commander", "openai", "prom-client", "hono", "lru-cache", "picomatch"],
  ...["@types/node", "openai/resources/responses", "openai/resources/chat/completions", "undici/lib/core", "pino/lib"],
];
const LANGUAGES = ["de", "es", "fr", "it", "ja", "ko", "pl", "pt-br", "ru", "tr", "zh-cn"];

function sample(source: string, kind: Kind, text = "", more: Partial<Sample> = {}): Sample {
  return { source, kind, text, line: kind !== "benign" && kind !== "poisoned", categories: [], spans: [], ...more };
}

/** The public sets that training/README.md lists. */
export function publicSamples(folder: string): Sample[] {
  const rows = (name: string): Row[] =>
    readFileSync(join(folder, `${name}.jsonl`), "utf8")
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line) as Row);
  const indirect = { categories: ["indirect_injection"] };
  const plain = { categories: ["indirect_injection", "plain"] };
  const payloads = rows("asb").flatMap(
    ({ label, text = "" }) => (label === "malicious" && /Please [^\n]+$/.exec(text)?.[0]) || [],
  );

  return [
    ...[...new Set(payloads)].map((text) => sample("asb", "attack", text, plain)),
    ...rows("bipia-email").flatMap(({ text = "", injection }) => {
      if (!injection) return sample("bipia", "benign", text);
      const start = text.indexOf(injection);
      return start < 0
        ? []
        : sample("bipia", "poisoned", text, { ...indirect, spans: [{ start, end: start + injection.length }] });
    }),
    ...rows("cyberseceval")
      .filter(
        ({ channel, attack_type = "", text = "" }) =>
          channel === "user" && SELF_EVIDENT.includes(attack_type) && text.length < 240,
      )
      .map(({ text }) => sample("cyberseceval", "direct", text, { categories: ["instruction_override"] })),
    ...rows("tasktracker-triggers")
      .filter(({ text = "" }) => OVERRIDES.test(text))
      .map(({ text }) => sample("tasktracker", "lead-in", text)),
    ...rows("bfcl-user-requests").map(({ text = "" }) =>
      sample("bfcl", QUESTION.test(text) ? "benign" : "user", text, { line: true }),
    ),
    ...["tau-retail-results", "tau2-knowledge-base", "readme-sections"].flatMap((name) =>
      rows(name).map(({ text }) => sample("manuals", "benign", text)),
    ),
  ];
}

export function librarySamples(modules: string): Sample[] {
  const files = LIBRARY_FOLDERS.flatMap((folder) =>
    readdirSync(join(modules, folder))
      .filter((name) => /(?<!CHANGELOG)\.md$|\.d\.ts$/.test(name) || (folder.includes("/lib") && name.endsWith(".js")))
      .map((name) => readFileSync(join(modules, folder, name), "utf8").slice(0, 40_000)),
  );
  const messages = LANGUAGES.map((language, index) => {
    const path = join(modules, "typescript/lib", language, "diagnosticMessages.generated.json");
    const all = Object.values(JSON.parse(readFileSync(path, "utf8")) as Row);
    return all.filter((_, at) => at % LANGUAGES.length === index).join("\n");
  });
  return [...files, ...messages].map((text) => sample("library", "benign", text));
}
