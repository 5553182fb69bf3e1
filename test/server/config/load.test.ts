import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { loadConfig } from "../../../src/server/config/load.js";
import { tempFile } from "../../support/cli.js";
import { configFile, configOf, ENV } from "./fixtures.js";

const OPENAI = { name: "openai", kind: "openai" };
const HELD = { ...OPENAI, key_env: "PROVIDER_KEY" };
const SHOP = { name: "shop", key_env: "SHOP_KEY" };
const TEXT = "version: 1\nupstreams:\n  - name: local\n    kind: ollama\n    models: llama*\n";

it.each([
  ["openai", undefined, "https://api.openai.com/v1"],
  ["anthropic", "https://claude.example", "https://claude.example/v1"],
  ["gemini", "https://gemini.example/", "https://gemini.example/v1beta/openai"],
  ["azure", "https://acme.example/openai/v1/", "https://acme.example/"],
  ["vllm", "http://gpu.example:8000", "http://gpu.example:8000/v1"],
  ["compatible", "http://gpu.example", "http://gpu.example/"],
])("completes the address of kind %s from %s", (kind, url, href) => {
  expect(configOf({ upstreams: [{ name: "a", kind, url }] }).upstreams[0].url.href).toBe(href);
});

it("reads a file with a BOM, CRLF and a capital letter as it reads a clean one", () => {
  const saved = `\ufeff${TEXT.replace("ollama", "Ollama").replaceAll("\n", "\r\n")}`;
  expect(JSON.stringify(configOf(saved))).toBe(JSON.stringify(configOf(TEXT)));
  expect(configOf(TEXT).upstreams).toMatchObject([{ kind: "ollama", models: ["llama*"], key: { kind: "none" } }]);
});

it("finds a policy beside the file", () => {
  const file = configFile({ upstreams: [OPENAI], apps: [{ name: "a", policy: "own.yaml" }] });
  const policy = join(dirname(file), "own.yaml");
  writeFileSync(policy, "version: 1\n");
  expect(loadConfig(file, {}).apps[0].policy).toBe(policy);
});

it.each([
  [TEXT.replace("models", "modles"), /firebreak.yaml:5:5 upstreams\[0\].modles: unknown key. Did you mean "models"/],
  [TEXT.replace("ollama", "olama"), /:4:5 upstreams\[0\].kind: is unknown. Did you mean "ollama"/],
  [TEXT.replace("llama*", "*llama"), /:5:13 .*Put the value in quotes/],
  [TEXT.replace("1", "2"), /:1:1 version: must be 1/],
  ["", /:1:1 .*Start it with "version: 1"/],
  [{}, /upstreams: is missing/],
  [{ upstreams: [{ name: "a", kind: "vllm" }] }, /url: is missing/],
  [{ upstreams: [{ ...OPENAI, url: "llm.example" }] }, /url: not an http or https URL/],
  [{ upstreams: [{ ...OPENAI, prefix: "/v1" }] }, /prefix: must be one path segment/],
  [{ upstreams: [{ ...OPENAI, ca_file: "firebreak.yaml" }] }, /ca_file: cannot read a certificate/],
  [{ upstreams: [{ ...OPENAI, headers: { Authorization: "Bearer x" } }] }, /headers: holds a key/],
  [{ upstreams: [OPENAI, OPENAI] }, /upstreams\[1\].name: is taken/],
  [{ upstreams: [OPENAI, { name: "g", kind: "gemini" }] }, /one provider could be sent the other's/],
  [{ upstreams: [HELD] }, /key_env: anyone who reaches the gateway could spend this key/],
  [{ upstreams: [{ ...OPENAI, headers_env: { "x-key": "PROVIDER_KEY" } }] }, /headers_env: anyone/],
  [{ upstreams: [HELD], apps: [SHOP, { name: "b", prefix: "/b" }] }, /spend this key as the app "b"/],
  [{ upstreams: [{ ...HELD, key_env: "UNSET" }], apps: [SHOP] }, /UNSET is not set/],
  [{ upstreams: [HELD], apps: [{ ...SHOP, key_env: "PROVIDER_KEY" }] }, /holds the same key/],
  [{ upstreams: [HELD], apps: [SHOP, { ...SHOP, name: "b" }] }, /apps\[1\].key_env: .*the same key/],
  [{ upstreams: [HELD], apps: [{ ...SHOP, key_env: "SHORT" }] }, /16 or more characters/],
  [{ upstreams: [OPENAI], apps: [{ name: "a" }, { name: "b" }] }, /cannot be told from an earlier app/],
  [{ upstreams: [{ ...OPENAI, prefix: "/a" }], apps: [{ name: "a", prefix: "/a" }] }, /also the prefix of/],
  [{ upstreams: [OPENAI], apps: [{ name: "a", upstreams: ["opnai"] }] }, /Did you mean "openai"/],
  [{ upstreams: [OPENAI], apps: [{ name: "a", policy: "strikt" }] }, /policy: .*Did you mean "strict"/],
])("refuses %j with the place and a remedy", (content, message) => {
  expect(() => configOf(content, { SHORT: "abc" })).toThrow(message);
});

it.each([ENV.PROVIDER_KEY, "gsk_pastedKey123"])("does not echo %s, pasted in place of a variable", (key) => {
  const load = () => configOf({ upstreams: [{ ...OPENAI, key_env: key }], apps: [SHOP] });
  expect(load).toThrow(/key_env/);
  expect(load).not.toThrow(key);
});

it("names a file that is missing", () => {
  expect(() => loadConfig("no-such.yaml", {})).toThrow(/no-such.yaml: cannot be read/);
});

it("refuses a file in Windows-1252, and names the cause", () => {
  const file = tempFile("firebreak.yaml", Buffer.from("# Gr\u00fc\u00dfe\nversion: 1\n", "latin1"));
  expect(() => loadConfig(file, {})).toThrow(/firebreak.yaml: is not UTF-8 text/);
});
