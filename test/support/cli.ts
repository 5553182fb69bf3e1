import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

const MAIN = fileURLToPath(new URL("../../src/cli/main.ts", import.meta.url));

/** Starts `firebreak` from source. The process is ended with the test. */
export function spawnCli(args, { env = {} } = {}) {
  const child = spawn(process.execPath, ["--import", "tsx", MAIN, ...args], {
    env: { ...process.env, ...env },
  });
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].setEncoding("utf8").on("data", (data) => {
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
