import { Command } from "commander";
import { tour } from "../lab/demo/tour.js";
import { loadPolicy } from "../policy/load.js";

export function demoCommand(): Command {
  return new Command("demo")
    .description("show one poisoned e-mail without and with the gateway; needs no key")
    .action(() => tour(loadPolicy("balanced"), console.log));
}
