import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../src/errors.js";
import type { Program } from "./processes.js";
import { LITELLM, PORTKEY } from "./proxy-report.js";
import { CACHE, pathOf } from "./rig.js";
import { MODELS } from "./traffic.js";

/** LiteLLM would otherwise fetch these tables from the internet. */
const LITELLM_OFFLINE = {
  LITELLM_LOCAL_MODEL_COST_MAP: "True",
  LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS: "True",
  LITELLM_LOCAL_AUTOROUTER_PRESETS: "True",
  LITELLM_LOCAL_BLOG_POSTS: "True",
  LITELLM_LOCAL_POLICY_TEMPLATES: "True",
  LITELLM_TELEMETRY_DISABLED: "True",
};

interface Recipe {
  readonly name: string;
  readonly version: string;
  install(folder: string, version: string): void;
  program(folder: string, upstream: string): Program;
}

export interface Peer {
  /** With its version. */
  readonly title: string;
  readonly name: string;
  programFor(upstream: string): Program;
}

function run(command: string, ...args: string[]): void {
  execFileSync(command, args, { stdio: ["ignore", "ignore", "inherit"] });
}

const portkey: Recipe = {
  name: PORTKEY,
  version: "1.15.2",
  install: (folder, version) =>
    run("npm", "install", "--prefix", folder, "--ignore-scripts", "--no-audit", `@portkey-ai/gateway@${version}`),
  program: (folder, upstream) => ({
    cwd: join(folder, "node_modules/@portkey-ai/gateway/build"),
    commandFor: (port) => [
      process.execPath,
      "--require",
      pathOf("loopback.cjs"),
      "start-server.js",
      `--port=${port}`,
      "--headless",
    ],
    env: { NODE_ENV: "production", TRUSTED_CUSTOM_HOSTS: "127.0.0.1" },
    healthPath: "/",
    headers: { "x-portkey-provider": "openai", "x-portkey-custom-host": `${upstream}/v1` },
  }),
};

const litellm: Recipe = {
  name: LITELLM,
  version: "1.108.22",
  install(folder, version) {
    run("python3", "-m", "venv", folder);
    run(join(folder, "bin/pip"), "install", "--no-compile", "--only-binary", ":all:", `litellm[proxy]==${version}`);
  },
  program(folder, upstream) {
    const models = Object.entries(MODELS).map(([script, model]) => ({
      model_name: model,
      litellm_params: { model: `openai/${model}`, api_base: `${upstream}/v1`, api_key: script },
    }));
    writeFileSync(join(folder, "config.yaml"), JSON.stringify({ model_list: models }));
    const key = `sk-${randomBytes(24).toString("hex")}`;
    const flags = ["--config", "config.yaml", "--host", "127.0.0.1", "--num_workers", "1"];
    return {
      cwd: folder,
      commandFor: (port) => [join(folder, "bin/litellm"), ...flags, "--port", port],
      env: { ...LITELLM_OFFLINE, LITELLM_MODE: "PRODUCTION", LITELLM_MASTER_KEY: key },
      headers: { authorization: `Bearer ${key}` },
      healthPath: "/health/liveliness",
    };
  },
};

function installed({ name, version, install, program }: Recipe): Peer {
  const folder = join(CACHE, `${name.toLowerCase()}-${version}`);
  const marker = join(folder, "installed");
  if (!existsSync(marker)) {
    console.error(`Installing ${name} ${version} into ${folder}`);
    mkdirSync(folder, { recursive: true });
    install(folder, version);
    writeFileSync(marker, "");
  }
  return { name, title: `${name} ${version}`, programFor: (upstream) => program(folder, upstream) };
}

/** Installs each peer once, outside the project. `missing` has a line for each that could not be. */
export function installPeers(): { peers: Peer[]; missing: string[] } {
  const peers: Peer[] = [];
  const missing: string[] = [];
  for (const recipe of [portkey, litellm]) {
    try {
      peers.push(installed(recipe));
    } catch (error) {
      missing.push(`${recipe.name} is missing, since it could not be installed. ${messageOf(error)}`);
    }
  }
  return { peers, missing };
}
