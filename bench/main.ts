import { availableParallelism, cpus, loadavg, type } from "node:os";
import { parseArgs } from "node:util";
import { z } from "zod";
import { usableCores } from "./processes.js";
import { benchProxy } from "./proxy.js";
import { benchSentinel } from "./sentinel.js";

const flagsSchema = z.object({
  only: z.enum(["proxy", "sentinel"]).optional(),
  rounds: z.coerce.number().int().min(1).max(50).default(5),
  seconds: z.coerce.number().positive().max(60).default(1),
});

function readFlags(): z.infer<typeof flagsSchema> {
  const text = { type: "string" } as const;
  const { values } = parseArgs({ options: { only: text, rounds: text, seconds: text } });
  const { data, error } = flagsSchema.safeParse(values);
  if (!data) throw new Error(z.prettifyError(error));
  return data;
}

// Through `exit`, which ends the servers.
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));

const flags = readFlags();
const cores = usableCores();
const machine = `${cpus()[0]?.model}, ${availableParallelism()} cores, ${type()}, Node ${process.version}`;
const report = [`${machine}; load average ${loadavg()[0]?.toFixed(1)} at the start`];
// The sentinel goes first, because the proxies stay up until the end.
if (flags.only !== "proxy") report.push(await benchSentinel(cores.at(-1), flags.rounds));
if (flags.only !== "sentinel") report.push(await benchProxy(cores, flags));
console.log(report.join("\n\n"));
