import type { JsonPath } from "../../text/structure/types.js";
import type { Turn } from "../conversation.js";
import type { JsonDocument } from "../json-document.js";
import { insertJson, insertValue, type JsonEdit, JsonSource, setValue } from "../json-edits.js";
import { isBlank, type JsonObject } from "../json-shape.js";
import { type Edit, replacementsLast, toolChangesIn } from "../protocol.js";
import { REMEMBERED } from "./input-reader.js";
import { disownInvented } from "./invented.js";
import { wireObject } from "./shape.js";
import { editTools } from "./tool-edits.js";
import { answersOf, itemsOf, replaceTurns } from "./transcript.js";
import type { ResponsesRaw } from "./types.js";

type ResponsesEdit = Edit<ResponsesRaw>;

export function apply(body: JsonDocument, edits: readonly ResponsesEdit[]): Uint8Array {
  const request = wireObject(body.value, []);
  const { input } = request;
  const length = Array.isArray(input) ? input.length : Number(typeof input === "string");
  const splices = [
    ...editTools(toolChangesIn(edits), request),
    ...(Array.isArray(input) ? disownInvented(input) : []),
    ...replacementsLast(edits).flatMap((edit) => splicesOf(edit, request, length)),
  ].filter(({ path }) => path[0] !== REMEMBERED);
  if (splices.length === 0) return body.bytes;

  const round = edits.findLast((edit) => edit.kind === "append-round");
  // A conversation has already taken in the input and the reply, so it gets the answers alone.
  if (round && !isBlank(request.conversation)) {
    const elsewhere = splices.filter(({ path }) => path[0] !== "input");
    return body.edit([...elsewhere, setValue(["input"], answersOf(round.reply, round.results))]);
  }
  const grows = splices.some(({ kind, path }) => kind === "insert" && path[0] === "input");
  if (Array.isArray(input) || !grows) return body.edit(splices);

  const source = new JsonSource(body.text);
  const json = typeof input === "string" ? `[{"role":"user","content":${source.at(["input"])}}]` : "[]";
  const listed = new JsonSource(source.edit([{ kind: "set", path: ["input"], json }]));
  return Buffer.from(listed.edit(splices.map((splice) => ({ ...splice, path: listedPath(splice.path) }))));
}

/** Where a string input's text lies once it has become a message. */
function listedPath(path: JsonPath): JsonPath {
  return path.length === 1 && path[0] === "input" ? ["input", 0, "content"] : path;
}

function splicesOf(edit: ResponsesEdit, request: JsonObject, length: number): JsonEdit[] {
  switch (edit.kind) {
    case "insert-turn":
      if (edit.after?.remembered) return [];
      return [insertValue(["input", indexAfter(edit.after)], { role: edit.role, content: edit.text })];
    case "append-round":
      return itemsOf({ ...edit, kind: "round" }, request).map((json) => insertJson(["input", length], json));
    case "replace-turns":
      return replaceTurns(edit.turns, edit.messages, Array.isArray(request.input) ? request.input : []);
    // These two depend on each other, so `editTools` makes both.
    case "add-tools":
    case "remove-tools":
      return [];
    case "rename-key":
      return [{ kind: "rename", path: edit.path, name: edit.name }];
    case "replace-text":
      return [setValue(edit.part.path, edit.text)];
  }
}

function indexAfter(turn: Turn | undefined): number {
  const root = turn?.parts[0]?.path[0];
  return !turn || root === "instructions" || root === "prompt" ? 0 : turn.index + 1;
}
