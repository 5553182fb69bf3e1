import { setFlagsFromString } from "node:v8";

/** V8's defaults suit a web page, most of whose code runs once. */
const FLAGS = [
  // Here nearly all of it runs again, so functions and patterns skip the interpreters.
  "--always-sparkplug",
  "--no-regexp-tier-up",
  // Types are noted from the first call, which spares most recompiling.
  "--no-lazy-feedback-allocation",
  // An object that is made straight in the old heap would keep its request's body alive until a full collection.
  "--no-allocation-site-pretenuring",
  // Otherwise the heap may grow to four times what it holds.
  "--heap-growing-percent=100",
];

/** Node 20 has no middle compiler, and starts its costly one too soon. Later versions lack this flag. */
const ON_NODE_20 = ["--interrupt-budget=200000"];

/** For a process that only serves. Call it before the gateway's modules are loaded. */
export function tuneV8(): void {
  for (const flag of process.versions.node.startsWith("20.") ? [...FLAGS, ...ON_NODE_20] : FLAGS)
    setFlagsFromString(flag);
}
