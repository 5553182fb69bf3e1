import type { Approvals } from "../approvals/index.js";
import type { DecisionLog } from "../decisions/index.js";
import type { Recorder } from "../recording/index.js";
import type { Scanner } from "../sentinel/types.js";
import type { Store } from "../store/store.js";
import type { Limits } from "./limits.js";
import type { Capacity } from "./overload.js";

/** What all requests of one gateway share. */
export interface Services {
  readonly scanner: Scanner;
  readonly store: Store;
  readonly limits: Limits;
  readonly capacity: Capacity;
  readonly decisions: DecisionLog;
  readonly approvals: Approvals;
  readonly recorder?: Recorder;
}
