import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { stringify } from "yaml";
import { tempDir } from "../support/cli.js";

/** Writes files into one folder and gives the first one's path. An object becomes a policy of version 1. */
export function writePolicies(files, dir = tempDir()) {
  const paths = Object.entries(files).map(([name, content]) => {
    const path = join(dir, name);
    const isRaw = typeof content === "string" || content instanceof Uint8Array;
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, isRaw ? content : stringify({ version: 1, ...content }));
    return path;
  });
  return paths[0];
}

export function writePolicy(content) {
  return writePolicies({ "policy.yaml": content });
}
