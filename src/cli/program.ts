import { createRequire } from "node:module";
import { Command } from "commander";
import { demoCommand } from "./demo.js";
import { envCommand } from "./env.js";
import { policyCommand } from "./policy.js";
import { probeCommand } from "./probe.js";
import { replayCommand } from "./replay.js";
import { scanCommand } from "./scan.js";
import { serveCommand } from "./serve.js";

const { version, description } = createRequire(import.meta.url)("../../package.json") as Record<string, string>;

/** Each command imports its work inside its action, so that none waits for the modules of another. */
export function program(): Command {
  return new Command("firebreak")
    .description(String(description))
    .version(String(version))
    .addCommand(serveCommand())
    .addCommand(scanCommand())
    .addCommand(replayCommand())
    .addCommand(probeCommand())
    .addCommand(envCommand())
    .addCommand(policyCommand())
    .addCommand(demoCommand());
}
