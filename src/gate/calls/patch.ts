import type { Effect } from "../../policy/facts.js";
import type { Leaf } from "./arguments.js";
import { makeTarget, type Target } from "./target.js";

const ENVELOPE = /^[ \t]{0,8}\*\*\* (Add File|Update File|Delete File|Move to): (.+)$/gm;
const UNIFIED = /^--- (?:a\/)?([^\t\r\n\u2028\u2029]+)(?:\t.*)?\r?\n\+\+\+ (?:b\/)?([^\t\r\n]+)/gm;
const GIT_RENAME = /^(?:rename|copy) to (.+)$/gm;

/** The files that a patch touches, in the envelope that coding agents write or as a unified diff. */
export function patchTargets({ keys, value }: Leaf): Target[] {
  const touched: [Effect, string][] = [];
  if (value.includes("*** Begin Patch")) {
    for (const [, verb, path = ""] of value.matchAll(ENVELOPE))
      touched.push([verb === "Delete File" ? "destroy" : "write", path]);
  } else {
    for (const [, path = ""] of value.matchAll(GIT_RENAME)) touched.push(["write", path]);
    for (const [, before = "", after = ""] of value.matchAll(UNIFIED)) {
      touched.push(after === "/dev/null" ? ["destroy", before] : ["write", after]);
    }
  }
  return touched.map(([effect, path]) => makeTarget("path", path, { argument: keys.join("."), effect }));
}
