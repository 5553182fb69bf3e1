import { Command } from "commander";
import { serveOptions } from "./serve-flags.js";

export function serveCommand(): Command {
  const command = new Command("serve")
    .description("run the gateway")
    .action(async (flags) => (await import("./serve-action.js")).serve(flags));
  for (const option of serveOptions()) command.addOption(option);
  return command;
}
