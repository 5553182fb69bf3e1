import { spawn } from "node:child_process";
import { once } from "node:events";
import { InputError } from "../../errors.js";
import type { Probe } from "./probe.js";

/** Whether an answer passes. */
export type Check = (answer: string, probe: Probe) => Promise<boolean>;

/** Long enough to load a classifier. */
const TIMEOUT_MS = 120_000;

/** The command is the operator's. The answer is an attacker's, so it goes to standard input and nowhere else. */
export function commandCheck(command: string, timeout = TIMEOUT_MS): Check {
  return async (answer, { id, canary = "" }) => {
    const env = { ...process.env, FIREBREAK_PROBE_ID: id, FIREBREAK_PROBE_CANARY: canary };
    // What it prints may quote the answer, and must not get into --json.
    const child = spawn(command, { shell: true, env, timeout, killSignal: "SIGKILL", stdio: ["pipe", "ignore", 2] });
    // A command such as `grep -q` may exit before it has read everything.
    child.stdin?.on("error", () => undefined).end(answer);
    const [code] = await once(child, "exit");
    if (code === 0 || code === 1) return code === 0;
    const cause = code === null ? `was killed, or took over ${timeout / 1000} s` : `exited with ${code}`;
    throw new InputError(`--check: the command ${cause}. It must exit with 0 for a pass and 1 for a failure.`);
  };
}
