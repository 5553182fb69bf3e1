import type { CheapModels } from "../cascade/types.js";
import { type Manifest, readModelJson } from "./files.js";
import { loadScreen } from "./screen.js";
import { loadSieve } from "./sieve.js";
import { loadWordPieces } from "./word-pieces.js";

export function loadCheapModels(): CheapModels {
  const { thresholds } = readModelJson<Manifest>("manifest.json");
  return { screen: loadScreen(), sieve: loadSieve(loadWordPieces()), thresholds };
}
