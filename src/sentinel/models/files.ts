import { readFileSync } from "node:fs";

/** What training wrote beside the weights. models/README.md explains each value. */
export interface Manifest {
  readonly version: 1;
  readonly thresholds: Readonly<Record<"malicious" | "suspicious" | "candidate" | "sieve", number>>;
  readonly encoder: {
    readonly outputs: readonly string[];
    readonly reach: number;
    readonly shifts: Readonly<Record<string, number>>;
  };
}

export function readModelFile(name: string): Buffer {
  return readFileSync(new URL(`../../../models/${name}`, import.meta.url));
}

export function readModelJson<T>(name: string): T {
  return JSON.parse(readModelFile(name).toString()) as T;
}
