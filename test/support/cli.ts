import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

const pathTo = (file) => fileURLToPath(new URL(`../../${file}`, import.meta.url));
/** The build starts faster, but only whoever has just made it knows that it is not stale. */
const MAIN =
  process.env.TEST_BUILD === "true" ? [pathTo("dist/cli/main.js")] : ["--import", "tsx", pathTo("src/cli/main.ts")];

/** Starts `firebreak` from source, or from dist/ under TEST_BUILD=true. The process is ended with the test. */
export function spawnCli(args, { env = {}, stdout = "pipe" } = {}) {
  const child = spawn(process.execPath, [...MAIN, ...args], {
    env: { ...process.env, FIREBREAK_DATA_DIR: tempDir(), ...env },
    stdio: ["pipe", stdout, "pipe"],
  });
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) {
    child[stream]?.setEncoding("utf8").on("data", (data) => {
      output[stream] += data;
    });
  }
  onTestFinished(() => void child.kill("SIGKILL"));
  return { child, output };
}

export async function runCli(args, { input = "", env = {} } = {}) {
  const { child, output } = spawnCli(args, { env });
  child.stdin.end(input);
  const [code] = await once(child, "close");
  return { code, ...output };
}

/** A folder that is removed with the test. */
export function tempDir() {
  const dir = mkdtempSync(join(tmpdir(), "firebreak-"));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

export function tempFile(name, content) {
  const path = join(tempDir(), name);
  writeFileSync(path, content);
  return path;
}
