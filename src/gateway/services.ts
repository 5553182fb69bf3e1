import type { Scanner } from "../sentinel/types.js";
import type { Store } from "../store/store.js";
import type { Limits } from "./limits.js";

/** What all requests of one gateway share. */
export interface Services {
  readonly scanner: Scanner;
  readonly store: Store;
  readonly limits: Limits;
}
