import { createRequire } from "node:module";

/** A function, so that only the process that runs a model loads the native library. */
export function loadRuntime(): typeof import("onnxruntime-common") {
  return createRequire(import.meta.url)("onnxruntime-node");
}
