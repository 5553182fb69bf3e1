import { perObject } from "../lazy.js";
import type { PieceCache } from "../protocols/pieces.js";
import type { DecisionReport, Output, Protocol, Writer } from "../protocols/protocol.js";
import type { DecisionLog } from "../record/decisions/log.js";
import type { Recorder } from "../record/recording/index.js";
import type { RequestTrace } from "../record/telemetry/request-trace.js";
import type { Scanner } from "../sentinel/types.js";
import { type Store, writing } from "../store/store.js";
import type { Approvals } from "./approvals/types.js";
import type { Limits } from "./limits.js";

/** What all requests of one gateway share. */
export interface Services {
  readonly scanner: Scanner;
  readonly store: Store;
  readonly limits: Limits;
  readonly pieces: PieceCache;
  readonly decisions: DecisionLog;
  readonly approvals: Approvals;
  readonly recorder?: Recorder;
}

export type HeaderMap = Record<string, string | string[] | undefined>;

/** Why the gateway sends a request of its own. The upstream reads it in `x-firebreak-purpose`. */
export type Purpose = "review" | "review-test" | "quarantine";

export interface UpstreamRequest {
  /** Absent on the client's own request. */
  readonly purpose?: Purpose;
  /** Ends it. Default: it ends when the client leaves. */
  readonly signal?: AbortSignal;
  /** Below the base URL, as the allow-list matched it. */
  readonly path: string;
  readonly body?: Uint8Array;
}

export interface UpstreamReply {
  readonly status: number;
  /** Fit to relay. */
  readonly headers: HeaderMap;
  /** Decompressed. It must be iterated; leaving the loop early releases the connection. */
  readonly body: AsyncIterable<Uint8Array>;
}

/** The answer to the client. Its head may be replaced until the first bytes take it along. */
export interface ClientAnswer extends Output {
  setHead(status: number, headers: HeaderMap): void;
  /** Adds one of the gateway's own headers, which goes out with whichever head does. */
  stamp(name: `x-firebreak-${string}`, value: string): void;
  /** Calls `listener` each time that nothing was written for `ms`. Only the first call counts. */
  onSilence(ms: number, listener: () => void): void;
}

/** One client request and its answer, as the pipeline sees them. */
export interface Exchange {
  readonly protocol: Protocol;
  readonly output: ClientAnswer;
  readonly trace: RequestTrace;
  readonly url: string;
  /** For rules, metrics and the audit log. It is always a name of the operator's. */
  readonly app: string;
  /** Stands for whoever holds this app's keys. What is stored for one caller is never found by another. */
  readonly caller: string;
  /** The client has left, at whatever stage. */
  readonly abandoned: boolean;
  /** The provider runs tools that act, so the request must not be sent in vain or twice. */
  readonly hasEffects?: boolean;
  /** The request has `store: false`, so none of its content may be left on the disk. */
  readonly transient: boolean;
  readonly signal: AbortSignal;
  /** Once there is one, a stream that has started can end with an error event. */
  writer?: Writer;
  upstreamFor(model?: string): {
    readonly name: string;
    /** Tells it from any other upstream or deployment, on every replica. */
    placeOf(exchange: Exchange): string;
    send(exchange: Exchange, request: UpstreamRequest): Promise<UpstreamReply>;
  };
  /** Has no effect once the head has left. */
  announce(action: "block" | "retry", report: DecisionReport): void;
  /** Ends the answer with an error, in the best form that is still open. */
  fail(cause: unknown, report?: DecisionReport): void;
}

const transientOf = perObject((store: Store) => writing(store, { transient: true }));

/** The store for records that hold some of a request's content. */
export function contentStore(store: Store, { transient }: Exchange): Store {
  return transient ? transientOf(store) : store;
}
