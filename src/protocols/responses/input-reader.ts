import type { JsonPath } from "../../text/structure/types.js";
import type { ResultTurn, ToolCall, Turn } from "../conversation.js";
import type { Piece } from "../json-document.js";
import { isAbsent, isBlank, isObject, type JsonObject, optionalString, shapeError } from "../json-shape.js";
import { TurnList } from "../turn-list.js";
import { citesSources } from "../web-search.js";
import { inContainer, kindOf, RESULT_KEYS, toToolCall } from "./actions.js";
import { isInvented } from "./invented.js";
import { readContent, textsIn, typeOf, wireObject } from "./shape.js";
import type { ToolList } from "./tools.js";

/** The first step of every path into an item that the request does not hold. */
export const REMEMBERED = "remembered";

const STEMS = ["function", "custom_tool", "shell", "local_shell", "apply_patch", "computer"];
const CALLS = new Set([...STEMS.map((stem) => `${stem}_call`), "tool_search_call", "mcp_approval_request"]);
const RESULTS = new Set(STEMS.map((stem) => `${stem}_call_output`));
const TOOL_LISTS = new Set(["tool_search_output", "additional_tools"]);
const SILENT = new Set(["reasoning", "mcp_approval_response", "compaction_trigger"]);

const RAN_AT_PROVIDER = new WeakSet<ToolCall>();

interface Place {
  readonly index: number;
  readonly remembered?: true;
  /** It comes from an earlier response, so `index` is not a place in this request's input. */
  readonly chained?: true;
}

export function isChained(turn: Turn): boolean {
  return "chained" in turn;
}

/** Makes turns of input items, in order. */
export class InputReader extends TurnList {
  /** Each call is an item of its own, so all those between two user messages count as one turn. */
  #userMessages = 0;

  constructor(
    private readonly tools: ToolList,
    private readonly referenced: ReadonlyMap<string, unknown> | undefined,
  ) {
    super();
  }

  /** An item of the request's own input. */
  readInput(value: unknown, index: number, piece?: Piece): void {
    const [turns, users] = [this.turns.length, this.#userMessages];
    // Reading a list of tools adds to more than the turns.
    this.add(TOOL_LISTS.has(Object(value).type) ? undefined : piece, () => this.read(value, "input", index));
    if (this.turns[turns]?.role === "user") this.#userMessages = users + 1;
  }

  read(value: unknown, root: "input" | typeof REMEMBERED, index: number): void {
    const path = [root, index];
    const item = wireObject(value, path);
    if (typeOf(item, path) !== "item_reference") {
      this.#read(item, path, root === REMEMBERED ? { index, remembered: true, chained: true } : { index });
      return;
    }
    const target = this.referenced?.get(optionalString(item, "id", path) ?? "");
    const hidden = [REMEMBERED, index];
    const place: Place = { index, remembered: true, ...(root === REMEMBERED && { chained: true }) };
    if (target !== undefined) this.#read(wireObject(target, hidden), hidden, place);
    else if (!isInvented(item)) this.unseen = true;
  }

  #read(item: JsonObject, path: JsonPath, place: Place): void {
    const type = typeOf(item, path);
    if (type === "message") this.#message(item, path, place);
    else if (CALLS.has(type)) this.#action(item, path, place);
    else if (RESULTS.has(type)) this.#result(item, path, place);
    else if (TOOL_LISTS.has(type)) this.tools.add(item, path);
    else if (type === "agent_message") this.#agentMessage(item, path, place);
    else if (kindOf(item, type) === "hosted") this.#hosted(item, type, path, place);
    else if (!SILENT.has(type)) this.#unknown(item, path, place);
  }

  #message(item: JsonObject, path: JsonPath, place: Place): void {
    const role = item.role === "developer" ? "system" : item.role;
    if (role === "assistant") {
      this.unseen ||= [item.content].flat().some(citesSources);
      this.turns.push({ role, parts: readContent(item, ["content"], path).parts, calls: [], ...place });
      return;
    }
    if (role !== "system" && role !== "user") {
      throw shapeError([...path, "role"], "must be system, developer, user or assistant");
    }
    if (role === "user") this.#userMessages++;
    this.turns.push({ role, ...this.#texts(item, ["content"], path, isReferenced(place)), ...place });
  }

  /** Whatever the sender read may have steered it, so its words are no user's. */
  #agentMessage(item: JsonObject, path: JsonPath, place: Place): void {
    const { parts, opaque } = readContent(item, ["content"], path);
    const encrypted = [item.content]
      .flat()
      .flatMap((part) =>
        isObject(part) && typeof part.encrypted_content === "string" ? [part.encrypted_content] : [],
      );
    const isOpaque = opaque || isReferenced(place);
    this.turns.push({ role: "tool", parts, agentMessage: { encrypted }, ...(isOpaque && { opaque: true }), ...place });
  }

  /** There is no telling who wrote it, or what the model reads of it. */
  #unknown(item: JsonObject, path: JsonPath, place: Place): void {
    this.unseen = true;
    const parts = textsIn(item, path);
    const signed = !isBlank(item.signature);
    if (parts.length > 0) this.turns.push({ role: "tool", parts, opaque: true, ...(signed && { signed }), ...place });
  }

  #action(item: JsonObject, path: JsonPath, place: Place): void {
    const call = toToolCall(item, path);
    if (inContainer(item)) RAN_AT_PROVIDER.add(call);
    this.#call(call, place);
  }

  #call(call: ToolCall, place: Place): void {
    this.turns.push({ role: "assistant", parts: [], calls: [call], ...place });
    if (call.id) this.record(call.id, call, this.#userMessages);
  }

  #result(item: JsonObject, path: JsonPath, place: Place): void {
    // A local shell's output names its call in `id`.
    const id = optionalString(item, "call_id", path) ?? optionalString(item, "id", path);
    const call = this.answer(id);
    const isHeld = isReferenced(place) || (call !== undefined && RAN_AT_PROVIDER.has(call));
    this.turns.push({
      role: "tool",
      ...this.#texts(item, ["output"], path, isHeld),
      call,
      ...failureOf(item),
      ...place,
    });
  }

  #hosted(item: JsonObject, type: string, path: JsonPath, place: Place): void {
    // Its result is a picture in base64.
    if (type === "image_generation_call") return;
    const call = type === "mcp_call" ? this.#remoteCall(item, path, place) : undefined;
    const texts = this.#texts(item, RESULT_KEYS, path, true);
    // A search lists at most extracts of the pages that the model read.
    this.unseen ||= texts.parts.length === 0 || type === "web_search_call";
    this.turns.push({ role: "tool", ...texts, call, ...place });
  }

  /** An approved call is already in the history, as its approval request, and must not count twice. */
  #remoteCall(item: JsonObject, path: JsonPath, place: Place): ToolCall | undefined {
    const approved = this.answer(optionalString(item, "approval_request_id", path));
    if (approved || isAbsent(item.name)) return approved;
    const call = toToolCall(item, path);
    this.#call(call, place);
    return call;
  }

  /** `isHeld`: the provider has a copy of its own, which no edit reaches. */
  #texts(item: JsonObject, keys: readonly string[], path: JsonPath, isHeld: boolean): Pick<Turn, "parts" | "opaque"> {
    const { parts, unseen, opaque } = readContent(item, keys, path);
    this.unseen ||= unseen;
    return opaque || isHeld ? { parts, opaque: true } : { parts };
  }
}

/** `completed` says only that the item is whole. A shell's output has an outcome for each command. */
function failureOf({ status, output }: JsonObject): Pick<ResultTurn, "failed"> {
  if (status === "failed" || status === "incomplete") return { failed: true };
  const parts: unknown[] = Array.isArray(output) ? output : [];
  const outcomes = parts.flatMap((part) => (isObject(part) && isObject(part.outcome) ? [part.outcome] : []));
  return outcomes.length === 0 ? {} : { failed: outcomes.some((outcome) => outcome.exit_code !== 0) };
}

/** Unlike a chained item, which went to the provider with the edits of its own request. */
function isReferenced({ remembered, chained }: Place): boolean {
  return remembered === true && !chained;
}
