import assert from "node:assert/strict";
import type { JsonDocument } from "../json-document.js";
import { type JsonEdit, JsonSource, objectJson, setValue } from "../json-edits.js";
import { type JsonObject, optionalArray } from "../json-shape.js";
import type { Edit, Reply } from "../protocol.js";
import { callFields } from "./call-assembler.js";
import { CALL_KEYS, chatObject } from "./shape.js";
import { parametersPath, removeTools } from "./tool-edits.js";
import type { ChatRaw } from "./types.js";

export function apply(body: JsonDocument, edits: readonly Edit<ChatRaw>[]): Uint8Array {
  if (edits.length === 0) return body.bytes;
  const request = chatObject(body.value, []);
  return Buffer.from(new JsonSource(body.text).edit(edits.flatMap((edit) => splicesOf(edit, request))));
}

function splicesOf(edit: Edit<ChatRaw>, request: JsonObject): JsonEdit[] {
  switch (edit.kind) {
    case "replace-text":
      return [setValue(edit.part.path, edit.text)];
    case "replace-schema-text":
      return [setValue([...parametersPath(edit.tool, request), ...edit.path], edit.text)];
    case "insert-turn": {
      const json = JSON.stringify({ role: edit.role, content: edit.text });
      return [{ kind: "insert", path: ["messages", edit.after ? edit.after.index + 1 : 0], json }];
    }
    case "remove-tools":
      return removeTools(edit.tools, request);
    case "append-round": {
      const path = ["messages", optionalArray(request, "messages", []).length];
      return roundMessages(edit.reply, edit.results).map((json) => ({ kind: "insert", path, json }));
    }
  }
}

function roundMessages(reply: Reply<ChatRaw>, results: readonly string[]): string[] {
  const choice = reply.choices[0] && reply.raw.choices.get(reply.choices[0].index);
  assert(choice?.calls.length === results.length, "a round needs one result for each call of its first choice");
  const members = new Map([["role", '"assistant"'], ["content", "null"], ...choice.members()]);
  for (const key of CALL_KEYS) members.delete(key);
  const answers = choice.calls.map(({ call, legacy }, position) => {
    const address = legacy ? { role: "function", name: call.name } : { role: "tool", tool_call_id: call.id };
    return JSON.stringify({ ...address, content: results[position] });
  });
  return [objectJson([...members, ...callFields(choice.calls, "message")]), ...answers];
}
