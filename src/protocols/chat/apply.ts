import type { JsonDocument } from "../json-document.js";
import { type JsonEdit, JsonSource, removeValue, setValue } from "../json-edits.js";
import { type JsonObject, optionalArray } from "../json-shape.js";
import type { Edit } from "../protocol.js";
import { chatObject } from "./shape.js";
import { changeTools, parametersPath } from "./tool-edits.js";
import { roundMessages, textMessage } from "./transcript.js";
import type { ChatRaw } from "./types.js";

export function apply(body: JsonDocument, edits: readonly Edit<ChatRaw>[]): Uint8Array {
  if (edits.length === 0) return body.bytes;
  const request = chatObject(body.value, []);
  const removed = edits.flatMap((edit) => (edit.kind === "remove-tools" ? edit.tools : []));
  const added = edits.flatMap((edit) => (edit.kind === "add-tools" ? edit.tools : []));
  // A turn inserted after the one before a replaced run shares its position, and must come first.
  const ordered = edits.toSorted((a, b) => Number(a.kind === "replace-turns") - Number(b.kind === "replace-turns"));
  const splices = [...ordered.flatMap((edit) => splicesOf(edit, request)), ...changeTools(removed, added, request)];
  return Buffer.from(new JsonSource(body.text).edit(splices));
}

function splicesOf(edit: Edit<ChatRaw>, request: JsonObject): JsonEdit[] {
  switch (edit.kind) {
    case "replace-text":
      return [setValue(edit.part.path, edit.text)];
    case "replace-schema-text":
      return [setValue([...parametersPath(edit.tool, request), ...edit.path], edit.text)];
    case "insert-turn":
      return insertMessages(edit.after ? edit.after.index + 1 : 0, [textMessage(edit.role, edit.text)]);
    case "replace-turns":
      return edit.turns.flatMap(({ index }, position) => [
        ...insertMessages(index, position === 0 ? edit.messages : []),
        removeValue(["messages", index]),
      ]);
    case "append-round":
      return insertMessages(optionalArray(request, "messages", []).length, roundMessages(edit.reply, edit.results));
    // Each depends on the other, so `changeTools` takes them together.
    case "remove-tools":
    case "add-tools":
      return [];
  }
}

function insertMessages(index: number, messages: readonly string[]): JsonEdit[] {
  return messages.map((json) => ({ kind: "insert", path: ["messages", index], json }));
}
