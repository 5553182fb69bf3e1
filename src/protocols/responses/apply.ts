import assert from "node:assert/strict";
import type { JsonPath, Turn } from "../../conversation/types.js";
import type { JsonDocument } from "../json-document.js";
import { type JsonEdit, JsonSource, removeValue, setValue } from "../json-edits.js";
import { isBlank, type JsonObject } from "../json-shape.js";
import type { Edit } from "../protocol.js";
import { REMEMBERED } from "./input-reader.js";
import { disownInvented } from "./invented.js";
import { wireObject } from "./shape.js";
import { removeTools } from "./tools.js";
import type { OutputItem, ResponsesRaw } from "./types.js";
import { answerWithheld, storedResponse } from "./withheld.js";

type ResponsesEdit = Edit<ResponsesRaw>;
type Round = Extract<ResponsesEdit, { kind: "append-round" }>;

const OPTIONAL_ID = new Set(["message", "function_call", "custom_tool_call"]);

export function apply(body: JsonDocument, edits: readonly ResponsesEdit[]): Uint8Array {
  const request = wireObject(body.value, []);
  const { input } = request;
  const length = Array.isArray(input) ? input.length : Number(typeof input === "string");
  const splices = [
    ...(Array.isArray(input) ? disownInvented(input) : []),
    ...edits.flatMap((edit) => splicesOf(edit, request, length)),
  ].filter(({ path }) => path[0] !== REMEMBERED);
  if (splices.length === 0) return body.bytes;

  const source = new JsonSource(body.text);
  const round = edits.findLast((edit) => edit.kind === "append-round");
  // A conversation has already taken in the input and the reply, so it gets the answers alone.
  if (round && !isBlank(request.conversation)) {
    const elsewhere = splices.filter(({ path }) => path[0] !== "input");
    return Buffer.from(source.edit([...elsewhere, setValue(["input"], answersOf(round))]));
  }
  if (Array.isArray(input) || splices.every(({ kind }) => kind !== "insert")) return Buffer.from(source.edit(splices));

  const json = typeof input === "string" ? `[{"role":"user","content":${source.at(["input"])}}]` : "[]";
  const listed = new JsonSource(source.edit([{ kind: "set", path: ["input"], json }]));
  return Buffer.from(listed.edit(splices.map((splice) => ({ ...splice, path: listedPath(splice.path) }))));
}

/** Where a string input's text lies once it has become a message. */
function listedPath(path: JsonPath): JsonPath {
  return path.length === 1 && path[0] === "input" ? ["input", 0, "content"] : path;
}

function splicesOf(edit: ResponsesEdit, request: JsonObject, length: number): JsonEdit[] {
  const insert = (index: number, json: string): JsonEdit => ({ kind: "insert", path: ["input", index], json });
  switch (edit.kind) {
    case "insert-turn":
      if (edit.after?.remembered) return [];
      return [insert(indexAfter(edit.after), JSON.stringify({ role: edit.role, content: edit.text }))];
    case "append-round": {
      const { items } = edit.reply.raw;
      const replayed = request.store === false ? items.flatMap(selfContained) : items.map(({ json }) => json);
      const answers = answersOf(edit).map((answer) => JSON.stringify(answer));
      return [...replayed, ...answers].map((json) => insert(length, json));
    }
    case "remove-tools":
      return removeTools(edit.tools, request);
    case "replace-schema-text":
      return [setValue([...edit.tool.path, "parameters", ...edit.path], edit.text)];
    case "replace-text":
      return [setValue(edit.part.path, edit.text)];
  }
}

function indexAfter(turn: Turn | undefined): number {
  const root = turn?.parts[0]?.path[0];
  return !turn || root === "instructions" || root === "prompt" ? 0 : turn.index + 1;
}

function answersOf({ reply, results }: Round): JsonObject[] {
  const { actions } = storedResponse(reply);
  assert(actions.length === results.length, "a round needs one result for each call");
  return actions.map((action, position) => answerWithheld(action, results[position] ?? ""));
}

/** With `store: false` the provider cannot look an id up, and refuses an item that depends on one. */
function selfContained({ type, value, json }: OutputItem): string[] {
  if (type === "reasoning" && isBlank(value.encrypted_content) && isBlank(value.content)) return [];
  return [OPTIONAL_ID.has(type) ? new JsonSource(json).edit([removeValue(["id"])]) : json];
}
