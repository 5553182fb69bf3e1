import type { JsonPath } from "../text/structure/types.js";

/** One string of the request. Only the protocol adapter that made `path` knows what it means. */
export interface TextPart {
  readonly text: string;
  readonly path: JsonPath;
}

export interface ToolCall {
  /** Absent on legacy calls. Real traffic repeats ids, so one identifies a call only within its turn. */
  readonly id?: string;
  readonly name: string;
  /** `json` arguments should be a JSON object but may be broken; `text` is a custom tool's free-form input. */
  readonly format: "json" | "text";
  /** As the model wrote them. */
  readonly arguments: string;
}

interface TurnBase {
  /** The position of the wire message that holds this turn, from 0. */
  readonly index: number;
  /** The provider holds it and the request only refers to it, so it cannot be edited. */
  readonly remembered?: boolean;
  /** It shows the model something that is in no part or cannot be replaced, such as an image or a signed result. */
  readonly opaque?: boolean;
  /** The provider checks its text against a signature, so it cannot be edited. Its hits still count. */
  readonly signed?: boolean;
  readonly parts: readonly TextPart[];
}

/** `system` covers developer messages too. */
export interface PromptTurn extends TurnBase {
  readonly role: "system" | "user";
}

export interface AssistantTurn extends TurnBase {
  readonly role: "assistant";
  readonly calls: readonly ToolCall[];
}

export interface ResultTurn extends TurnBase {
  readonly role: "tool";
  /** The very object from the earlier assistant turn. Absent when the history does not hold that call. */
  readonly call?: ToolCall;
  /** What the protocol itself says of the call. `false` only on a sign that clients do not send by default. */
  readonly failed?: boolean;
  /** Present when another agent sent it, as a task or an answer. `encrypted` is what the model reads beside `parts`. */
  readonly agentMessage?: { readonly encrypted: readonly string[] };
}

export type Turn = PromptTurn | AssistantTurn | ResultTurn;

export interface ToolDefinition {
  readonly name: string;
  readonly description?: TextPart;
  /** The JSON Schema of its arguments, as the client sent it. */
  readonly parameters?: unknown;
  readonly path: JsonPath;
  /** The object that defines it, and its place. A tool that a prompt lists has none. */
  readonly wire?: { readonly value: object; readonly path: JsonPath };
}

/** A request in the terms that every protocol shares. */
export interface Conversation {
  readonly model: string;
  readonly stream: boolean;
  readonly turns: readonly Turn[];
  readonly tools: readonly ToolDefinition[];
  /** The one tool that the model must call. */
  readonly forcedTool?: string;
  /** The types of the tools that the provider is asked to run itself, such as `web_search`. */
  readonly hostedTools?: readonly string[];
  /** The client will parse the answer as JSON, so a notice must come as a refusal. */
  readonly structuredOutput: boolean;
  /** The model reads third-party text that the request does not hold, such as a hosted web search. */
  readonly unseenInput: boolean;
  /** It goes on from a response of which the gateway has no whole record. */
  readonly lostHistory?: boolean;
  /** The dialect in which the client reads calls from the text of a reply, such as `react`. */
  readonly textCalls?: string;
}

/** The tool that a request names in `tool_choice`, in the spelling of any of the APIs. */
export function forcedToolOf(request: Readonly<Record<string, unknown>>): string | undefined {
  const choice: { name?: unknown; function?: { name?: unknown } } = Object(
    request.tool_choice ?? request.function_call,
  );
  const name = choice.function?.name ?? choice.name;
  return typeof name === "string" ? name : undefined;
}
