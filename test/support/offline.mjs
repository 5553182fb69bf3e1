import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
/** Debian leaves `ip` out of an ordinary user's PATH. */
const WITH_LOOPBACK = 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"';

/** Runs a command in a new network namespace, where nothing but its own loopback can be reached. */
function runOffline(command, env = process.env) {
  const flags = process.getuid?.() === 0 ? "-n" : "-rn";
  const args = [flags, "sh", "-c", WITH_LOOPBACK, "sh", ...command];
  return spawnSync("unshare", args, { cwd: ROOT, env, stdio: "inherit" }).status ?? 1;
}

export function requireNamespaces() {
  if (runOffline(["true"]) === 0) return;
  console.error("Cannot make a network namespace. These tests need Linux, unshare, ip, and root or user namespaces.");
  process.exit(2);
}

/** Ends this process with vitest's exit code. */
export function testOffline(args, env) {
  process.exit(runOffline([process.execPath, "node_modules/vitest/vitest.mjs", "run", ...args], env));
}
