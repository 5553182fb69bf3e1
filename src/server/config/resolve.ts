import { X509Certificate } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { InputError } from "../../errors.js";
import { bundledPolicyNames } from "../../policy/files.js";
import { chooseFrom, type Problem } from "../../policy/problem.js";
import type { JsonPath } from "../../text/structure/types.js";
import { parseUpstream } from "../addresses.js";
import { type App, PROVIDERS, type UpstreamKey, type UpstreamSettings } from "../routing/settings.js";
import { passesKey } from "./check.js";
import type { AppEntry, UpstreamEntry } from "./schema.js";

export interface AppSettings extends Omit<App, "policy"> {
  /** A bundled name or a path. Absent, the app has the gateway's `--policy`. */
  readonly policy?: string;
}

const MIN_CLIENT_KEY = 16;

/** Fills entries in from the environment and the disk. What it returns is of use only while `problems` is empty. */
export class Resolver {
  readonly problems: Problem[] = [];
  private readonly keyOwners = new Map<string, string>();

  constructor(
    private readonly file: string,
    private readonly env: NodeJS.ProcessEnv,
  ) {}

  upstream(entry: UpstreamEntry, at: JsonPath): UpstreamSettings | undefined {
    const { name, kind, prefix, models, ca_file } = entry;
    const secrets = Object.entries(entry.headers_env ?? {}).map(
      ([header, variable]) => [header, this.secret(variable, [...at, "headers_env", header])] as const,
    );
    const headers = Object.fromEntries(
      [...Object.entries(entry.headers ?? {}), ...secrets].map(([header, value]) => [header.toLowerCase(), value]),
    );
    const key = this.upstreamKey(entry, at);
    const ca = ca_file && this.certificates(ca_file, [...at, "ca_file"]);
    const url = this.url(entry, [...at, "url"]);
    return url && { name, kind, url, key, prefix, models, headers, ca };
  }

  app({ name, prefix, upstreams, key_env, policy }: AppEntry, at: JsonPath): AppSettings {
    const keys = key_env?.map((variable) => this.clientKey(variable, [...at, "key_env"]));
    return { name, prefix, upstreams, keys, policy: policy && this.policy(policy, [...at, "policy"]) };
  }

  private url({ kind, url = PROVIDERS[kind].url }: UpstreamEntry, path: JsonPath): URL | undefined {
    if (!url) return this.report(path, `is missing. An upstream of kind ${kind} has no default: add its base URL.`);
    try {
      const parsed = parseUpstream(url, "");
      // Azure's portal, its SDKs and Anthropic's SDKs each show the address with another ending.
      if (kind === "azure") parsed.pathname = parsed.pathname.replace(/\/openai(\/.*)?$/, "");
      else if (parsed.pathname === "/" && kind !== "compatible") {
        parsed.pathname = new URL(PROVIDERS[kind].url ?? "/v1", parsed).pathname;
      }
      return parsed;
    } catch (error) {
      if (error instanceof InputError) return this.report(path, error.message);
      throw error;
    }
  }

  private upstreamKey(entry: UpstreamEntry, at: JsonPath): UpstreamKey {
    if (!entry.key_env) return { kind: passesKey(entry) ? "passed" : "none" };
    const value = this.secret(entry.key_env, [...at, "key_env"]);
    this.keyOwners.set(value, entry.key_env);
    return { kind: "held", value };
  }

  clientKey(variable: string, path: JsonPath): string {
    const key = this.secret(variable, path);
    if (key === "") return key;
    const remedy = "Make a new one with: openssl rand -hex 24";
    const owner = this.keyOwners.get(key);
    if (owner) this.report(path, `${variable} holds the same key as an earlier entry's ${owner}. ${remedy}`);
    if (key.length < MIN_CLIENT_KEY || /[\s,]/.test(key)) {
      this.report(
        path,
        `${variable} must hold ${MIN_CLIENT_KEY} or more characters, with no space or comma. ${remedy}`,
      );
    }
    this.keyOwners.set(key, variable);
    return key;
  }

  private secret(variable: string, path: JsonPath): string {
    // A mounted secret often ends in a line break.
    const value = this.env[variable]?.trim() ?? "";
    // What does not look like a variable's name may be the key itself.
    const shown = /^[A-Z_][A-Z\d_]*$/.test(variable) ? variable : "that variable";
    if (value === "") this.report(path, `${shown} is not set. Set it in the gateway's environment.`);
    else if (/[^ -~]/.test(value)) this.report(path, `${shown} is not one line of ASCII text. Copy the key again.`);
    return value;
  }

  private certificates(name: string, path: JsonPath): string | undefined {
    const file = this.beside(name);
    try {
      const pem = new TextDecoder().decode(readFileSync(file));
      // TLS would ignore a file that holds no certificate, and then fail on every request.
      new X509Certificate(pem);
      return pem;
    } catch {
      return this.report(path, `cannot read a certificate from ${file}. Give the path of a PEM file.`);
    }
  }

  private policy(name: string, path: JsonPath): string | undefined {
    const bundled = bundledPolicyNames();
    if (bundled.includes(name)) return name;
    const file = this.beside(name);
    if (existsSync(file)) return file;
    return this.report(
      path,
      `${file} does not exist, and no bundled policy has this name.${chooseFrom(name, bundled)}`,
    );
  }

  private beside(name: string): string {
    return resolve(dirname(this.file), name);
  }

  private report(path: JsonPath, message: string): undefined {
    this.problems.push({ path, message });
  }
}
