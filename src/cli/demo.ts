import { Command } from "commander";

export function demoCommand(): Command {
  return new Command("demo")
    .description("show one poisoned e-mail without and with the gateway; needs no key")
    .action(demo);
}

async function demo(): Promise<void> {
  const [{ tour }, { loadPolicy }] = await Promise.all([import("../lab/demo/tour.js"), import("../policy/load.js")]);
  await tour(loadPolicy("balanced"), console.log);
}
