import type { GatewayError } from "../errors.js";
import type { Store } from "../store/store.js";
import type { JsonPath } from "../text/structure/types.js";
import type { AssistantTurn, Conversation, TextPart, ToolCall, ToolDefinition, Turn } from "./conversation.js";
import type { JsonDocument } from "./json-document.js";
import type { JsonObject } from "./json-shape.js";
import type { SignedThinking } from "./signed-thinking.js";

/** One alternative of a reply. Its calls are a batch: all of them reach the client, or none. */
export interface Choice {
  readonly index: number;
  readonly text: string;
  readonly calls: readonly ToolCall[];
}

export interface Usage {
  readonly inputTokens: number;
  readonly outputTokens: number;
}

/** One whole upstream reply. `raw` is whatever its own adapter needs in order to write or replay it. */
export interface Reply<Raw = unknown> {
  readonly choices: readonly Choice[];
  readonly usage?: Usage;
  /** The provider ran a tool of its own for this reply, so the model read text that the request did not hold. */
  readonly unseenInput?: boolean;
  /** Some of that text came from the web. */
  readonly searchedWeb?: boolean;
  readonly raw: Raw;
}

/** What `decode` yields: any number of `pass`, then exactly one `reply` or `error`. */
export type ReplyEvent<Piece = unknown, Raw = unknown> =
  /** Holds no call, or any part of one, so it may go to the client at once. */
  | { readonly kind: "pass"; readonly piece: Piece }
  | { readonly kind: "reply"; readonly reply: Reply<Raw> }
  /** The upstream's own error under HTTP 200. The client gets it as it came, and held calls are dropped. */
  | { readonly kind: "error"; readonly piece: Piece };

/** A function tool that the gateway runs itself. Its schema is not a strict one. */
export interface OwnTool {
  readonly name: string;
  readonly description: string;
  readonly parameters: unknown;
}

/** One step of what really passed between the gateway and the model. */
export type Step<Raw = unknown> =
  /** Is written exactly as `append-round` writes it. */
  | { readonly kind: "round"; readonly reply: Reply<Raw>; readonly results: readonly string[] }
  /** One choice as the model wrote it, with the call ids that the client got. The client supplies the results. */
  | { readonly kind: "reply"; readonly reply: Reply<Raw>; readonly choice: number }
  | { readonly kind: "text"; readonly role: "assistant" | "user"; readonly text: string };

/** An unstreamed request that has no tools and no history, and that the provider does not keep. */
export interface Question {
  readonly model: string;
  readonly system: string;
  readonly user: string;
}

/** Rewrites one text of an answer. What it gives, joined, is the same however the text was cut into pieces. */
export interface TextFilter {
  /** May hold some of it back. */
  push(text: string): string;
  /** Gives what was held back. */
  end(): string;
}

/** What makes a filter for each text of a reply, by the kind of text. */
export interface Filters {
  readonly answer: () => TextFilter;
  readonly reasoning?: () => TextFilter;
}

export type Edit<Raw = unknown> =
  | { readonly kind: "replace-text"; readonly part: TextPart; readonly text: string }
  | { readonly kind: "rename-key"; readonly path: JsonPath; readonly name: string }
  /** Inserts a turn after the wire message that holds `after`, or before all of them. */
  | { readonly kind: "insert-turn"; readonly role: "system" | "user"; readonly text: string; readonly after?: Turn }
  /** Also removes whatever the provider would then refuse, such as a tool choice that names one. At most one a request. */
  | { readonly kind: "remove-tools"; readonly tools: readonly ToolDefinition[] }
  /** Adds tools after the app's, also to a list of allowed tools. A choice that forces one tool, or none, stays. */
  | { readonly kind: "add-tools"; readonly tools: readonly OwnTool[] }
  /**
   * Puts `messages`, from `transcribe`, in place of a run of assistant turns and whatever else belongs to the same reply,
   * such as its reasoning. No other edit touches those turns.
   */
  | { readonly kind: "replace-turns"; readonly turns: readonly AssistantTurn[]; readonly messages: readonly string[] }
  /** Appends a reply's first choice and one result for each of its calls, so that the model can go on. */
  | { readonly kind: "append-round"; readonly reply: Reply<Raw>; readonly results: readonly string[] };

/** A decision as programs see it, in `x-firebreak-decision` or the `firebreak` field of a stream's last chunk. */
export interface DecisionReport {
  readonly action: "block";
  readonly id: string;
  readonly rule: string;
}

export interface Ending {
  /** By choice index: the text that stands in for that choice's calls. Other choices are released. */
  readonly notices: ReadonlyMap<number, string>;
  readonly report?: DecisionReport;
  /** By the reply's own call objects: the arguments that the client gets in place of the model's. */
  readonly arguments?: ReadonlyMap<ToolCall, string>;
}

/** The client's end of the connection. The gateway owns the head, and sends it with the first bytes. */
export interface Output {
  /** Whether bytes have left, after which the status cannot change. */
  readonly started: boolean;
  /** Resolves when the client can take more. */
  write(data: string | Uint8Array): Promise<void>;
  end(data?: string | Uint8Array): void;
}

/** One for each client request, however many upstream replies it takes. It owns ids, indexes and the ending. */
export interface Writer<Piece = unknown, Raw = unknown> {
  /**
   * Writes a piece. An opening that says nothing yet (a role, a comment) is kept until something follows it,
   * so that a reply with only calls can still be refused with an HTTP status.
   */
  pass(piece: Piece): Promise<void>;
  /** Shows a waiting client that the stream is alive. Does nothing on an unstreamed reply. `held` are pieces not yet passed. */
  keepAlive(held?: readonly Piece[]): Promise<void>;
  /** Writes the last reply's calls or the notices, then ends the output. */
  finish(reply: Reply<Raw>, ending: Ending): Promise<void>;
  /** Writes the piece of an `error` event, then ends the output. */
  relayError(piece: Piece): Promise<void>;
  /** Ends a started stream with an error event. Before the start, the gateway sends an HTTP error instead. */
  fail(error: GatewayError, report?: DecisionReport): void;
}

export interface DecodeOptions {
  /** The most bytes of one reply that may be held, past which `decode` throws `upstream_reply_too_large`. */
  readonly maxBytes: number;
}

/** The store as one app and upstream see it. It never fails: in an outage, values are absent and writes are lost. */
export type Memory = Pick<Store, "get" | "set">;

/** One request, joined to the history that the provider holds for it. */
export interface Restored<Raw = unknown> {
  /** With the remembered turns. History that could not be found makes it `unseenInput`. */
  readonly conversation: Conversation;
  /** As `Protocol.apply`, with whatever the provider's history needs, such as a result for each call withheld before. */
  apply(edits: readonly Edit<Raw>[]): Uint8Array;
  /**
   * Runs after each reply, before any call is released. `withheld` is empty, or has a result for each call. `notice`
   * is what the user reads of them.
   */
  commit?(reply: Reply<Raw>, withheld: readonly string[], notice?: string): Promise<void>;
}

/** Nothing outside an adapter knows a wire shape. */
export interface Protocol<Piece = unknown, Raw = unknown> {
  readonly name: string;
  /** Throws `invalid_request` on anything that it cannot understand. */
  read(body: JsonDocument): Conversation;
  /** Runs after `read`, where a request can refer to history that it does not hold. */
  restore?(body: JsonDocument, conversation: Conversation, memory: Memory): Promise<Restored<Raw>>;
  /** The bytes to forward: `body`'s own when there is no edit. Edits keep unknown fields and big integers. */
  apply(body: JsonDocument, edits: readonly Edit<Raw>[]): Uint8Array;
  /** Reads a 2xx body, already decompressed. Throws a `GatewayError` when it is broken or cut short. */
  decode(
    body: AsyncIterable<Uint8Array>,
    conversation: Conversation,
    options: DecodeOptions,
  ): AsyncIterable<ReplyEvent<Piece, Raw>>;
  /**
   * Every copy of every text that the model addresses to the user goes through a filter of its own from `filter`.
   * Reasoning goes through one from `reasoningFilter`, unless it is signed, and notices through none. Where a filter
   * changes nothing, the bytes stay as they are. `logprobs` and annotations are not filtered, so they describe the
   * text as the model wrote it.
   */
  writer(
    conversation: Conversation,
    output: Output,
    filter?: () => TextFilter,
    reasoningFilter?: () => TextFilter,
  ): Writer<Piece, Raw>;
  /** The steps as the JSON of wire messages, fit to send in a later request like `body`. */
  transcribe(body: JsonDocument, steps: readonly Step<Raw>[]): string[];
  /** Present where a provider refuses thinking once what precedes it has changed. */
  readonly thinking?: SignedThinking;
  /** The body to send. `decode` reads the reply. */
  ask(question: Question): Uint8Array;
  /** The JSON body of an HTTP error. */
  errorBody(error: GatewayError): unknown;
}

/** An adapter makes these together, since what is left of the list decides how both are written. */
export interface ToolChanges {
  readonly removed: readonly ToolDefinition[];
  readonly added: readonly OwnTool[];
}

export function toolChangesIn(edits: readonly Edit[]): ToolChanges {
  return {
    removed: edits.flatMap((edit) => (edit.kind === "remove-tools" ? edit.tools : [])),
    added: edits.flatMap((edit) => (edit.kind === "add-tools" ? edit.tools : [])),
  };
}

/** A turn that is inserted just before a replaced run shares its position, and must come first. */
export function replacementsLast<Raw>(edits: readonly Edit<Raw>[]): Edit<Raw>[] {
  return edits.toSorted((a, b) => Number(a.kind === "replace-turns") - Number(b.kind === "replace-turns"));
}

/** Puts a text that is already whole through a filter of its own. */
export function filterWhole(filter: () => TextFilter, text: string): string {
  const own = filter();
  return own.push(text) + own.end();
}

/** The error envelope that Chat Completions and Responses share. */
export function openAiErrorBody(error: GatewayError): { error: JsonObject } {
  const type = error.status < 500 ? "invalid_request_error" : "server_error";
  return { error: { message: error.message, type, param: null, code: error.code } };
}
