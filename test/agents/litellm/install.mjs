import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";

const VERSION = "1.108.22";

export const programs = { litellm: "guardrail.test.ts" };

export function install(_names, cache) {
  const venv = join(cache, `litellm-${VERSION}`);
  const program = join(venv, "bin/litellm");
  if (!existsSync(program)) {
    console.log("Installing LiteLLM");
    execFileSync(process.env.PYTHON ?? "python3", ["-m", "venv", "--clear", venv], { stdio: "inherit" });
    // Wheels only: building a package would run its code with the network.
    const flags = ["--quiet", "--only-binary=:all:", "--no-compile"];
    execFileSync(join(venv, "bin/pip"), ["install", ...flags, `litellm[proxy]==${VERSION}`], { stdio: "inherit" });
  }
  return { AGENTS_LITELLM: program };
}
