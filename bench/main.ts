import { availableParallelism, cpus, loadavg, type } from "node:os";
import { parseArgs } from "node:util";
import { z } from "zod";
import { usableCores } from "./cores.js";
import { benchGate } from "./gate.js";
import { benchHistory } from "./history.js";
import { benchMemory } from "./memory.js";
import { benchProxy } from "./proxy.js";
import type { Settings } from "./rig.js";
import { benchScale } from "./scale.js";
import { benchSentinel } from "./sentinel.js";
import { benchSoak } from "./soak.js";
import { benchStore } from "./store.js";
import { benchTraces } from "./traces.js";

const partSchema = z.enum(["traces", "proxy", "gate", "history", "scale", "memory", "store", "sentinel", "soak"]);
const flagsSchema = z.object({
  only: partSchema.optional(),
  traces: z.array(z.string()),
  rounds: z.coerce.number().int().min(1).max(50).default(5),
  seconds: z.coerce.number().positive().max(60).default(1),
  minutes: z.coerce.number().min(0.2).max(1440).default(10),
});

const PARTS: Record<z.infer<typeof partSchema>, (settings: Settings & { traces: string[] }) => Promise<string>> = {
  traces: (settings) => benchTraces(settings, settings.traces),
  history: benchHistory,
  proxy: benchProxy,
  gate: benchGate,
  scale: benchScale,
  memory: benchMemory,
  store: (settings) => benchStore(settings, settings.traces),
  sentinel: ({ cores, rounds, traces }) => benchSentinel(cores.at(-1), rounds, traces),
  soak: benchSoak,
};

function readFlags(): z.infer<typeof flagsSchema> {
  const text = { type: "string" } as const;
  const options = { only: text, rounds: text, seconds: text, minutes: text, traces: text };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  if (positionals.length > 0 && !values.traces) throw new Error(`Put --traces before ${positionals[0]}.`);
  const { data, error } = flagsSchema.safeParse({
    ...values,
    traces: values.traces ? [values.traces, ...positionals] : [],
  });
  if (!data) throw new Error(z.prettifyError(error));
  return data;
}

// Through `exit`, which ends the servers.
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));

const { only, ...flags } = readFlags();
const settings = { ...flags, cores: usableCores() };
const machine = `${cpus()[0]?.model}, ${availableParallelism()} cores, ${type()}, Node ${process.version}`;
console.log(`${machine}; load average ${loadavg()[0]?.toFixed(1)} at the start`);
const usual = flags.traces.length > 0 ? ["traces" as const] : partSchema.exclude(["traces", "soak"]).options;
for (const part of only ? [only] : usual) {
  const start = performance.now();
  console.log(`\n${await PARTS[part](settings)}`);
  console.error(`${part} took ${((performance.now() - start) / 1000).toFixed(0)} s`);
}
