import type { Policy } from "../policy/policy.js";
import type { Scanner } from "../sentinel/types.js";
import type { Store } from "../store/store.js";
import type { Limits } from "./limits.js";
import type { Upstream } from "./upstream.js";

/** What all requests of one gateway share. */
export interface Services {
  /** The policy in force. A request asks once, so that a reload never splits it between two. */
  readonly policy: () => Policy;
  readonly upstream: Upstream;
  readonly scanner: Scanner;
  readonly store: Store;
  readonly limits: Limits;
}
