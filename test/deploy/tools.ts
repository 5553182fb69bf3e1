import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";
import { replayCommand } from "../../src/cli/replay.js";
import { serveCommand } from "../../src/cli/serve.js";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** A program's standard output. A failure throws with what it printed. */
export function run(program, args, options = {}) {
  const { status, error, stdout, stderr } = spawnSync(program, args, { cwd: ROOT, encoding: "utf8", ...options });
  if (error) throw new Error(`Cannot run ${program}. Is it installed and on PATH? (${error.message})`);
  if (status !== 0) throw new Error(`${program} failed:\n${stdout}${stderr}`);
  return stdout;
}

/** No flag carries these, so that they stay out of the process list. */
const SECRETS = ["FIREBREAK_SECRET", "FIREBREAK_ADMIN_TOKEN", "FIREBREAK_WEBHOOK_SECRET"];

export function expectServeReads(variables) {
  const known = [...SECRETS, ...serveCommand().options.map((option) => option.envVar)];
  const ours = variables.filter((name) => name.startsWith("FIREBREAK_"));
  expect(ours).not.toEqual([]);
  expect(known).toEqual(expect.arrayContaining(ours));
}

/** The flags that the real command reads from these arguments. It throws on one that is unknown or out of range. */
export function flagsOf([name, ...args]) {
  const command = { serve: serveCommand, replay: replayCommand }[name]();
  return command
    .exitOverride()
    .action(() => {})
    .parse(args, { from: "user" })
    .opts();
}
