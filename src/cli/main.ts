#!/usr/bin/env node
import { createRequire } from "node:module";
import { Command } from "commander";
import { FirebreakError } from "../errors.js";
import { demoCommand } from "./demo.js";
import { envCommand } from "./env.js";
import { policyCommand } from "./policy.js";
import { probeCommand } from "./probe.js";
import { replayCommand } from "./replay.js";
import { scanCommand } from "./scan.js";
import { serveCommand } from "./serve.js";

const { version, description } = createRequire(import.meta.url)("../../package.json") as Record<string, string>;

// Each command imports its work inside its action, so that none waits for the modules of another.
const program = new Command("firebreak")
  .description(String(description))
  .version(String(version))
  .addCommand(serveCommand())
  .addCommand(scanCommand())
  .addCommand(replayCommand())
  .addCommand(probeCommand())
  .addCommand(envCommand())
  .addCommand(policyCommand())
  .addCommand(demoCommand());

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof FirebreakError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
