import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { messageOf } from "../src/errors.js";
import type { Program } from "./processes.js";
import { PORTKEY } from "./proxy-report.js";
import { pathOf } from "./rig.js";
import { MODELS } from "./traffic.js";

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "firebreak-bench");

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
  name: "LiteLLM",
  version: "1.114.1",
  install(folder, version) {
    run("python3", "-m", "venv", folder);
    run(join(folder, "bin/pip"), "install", "--no-compile", "--only-binary", ":all:", `litellm[proxy]==${version}`);
  },
  program(folder, upstream) {
    const models = Object.entries(MODELS).map(([script, model]) => ({
      model_name: model,
      litellm_params: { model: `openai/${model}`, api_base: `${upstream}/v1`, api_key: script },
    }));
    writeFileSync(
      join(folder, "config.yaml"),
      JSON.stringify({ model_list: models, litellm_settings: { telemetry: false } }),
    );
    const flags = ["--config", "config.yaml", "--host", "127.0.0.1", "--num_workers", "1", "--telemetry", "False"];
    return {
      cwd: folder,
      commandFor: (port) => [join(folder, "bin/litellm"), ...flags, "--port", port],
      // It would otherwise fetch these tables from the internet.
      env: { LITELLM_MODE: "PRODUCTION", LITELLM_LOCAL_MODEL_COST_MAP: "True" },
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
