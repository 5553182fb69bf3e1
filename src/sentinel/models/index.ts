import { type Manifest, readModelJson } from "./files.js";

export { loadEncoder } from "./encoder.js";
export { loadScreen } from "./screen.js";

export function bundledThresholds(): Manifest["thresholds"] {
  return readModelJson<Manifest>("manifest.json").thresholds;
}
