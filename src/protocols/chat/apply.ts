import assert from "node:assert/strict";
import type { JsonDocument } from "../json-document.js";
import { type JsonEdit, JsonSource, objectJson, setValue } from "../json-edits.js";
import { optionalArray } from "../json-shape.js";
import type { Edit, Reply } from "../protocol.js";
import { callFields } from "./call-assembler.js";
import { CALL_KEYS, chatObject } from "./shape.js";
import type { ChatRaw } from "./types.js";

export function apply(body: JsonDocument, edits: readonly Edit<ChatRaw>[]): Uint8Array {
  if (edits.length === 0) return body.bytes;
  const end = ["messages", optionalArray(chatObject(body.value, []), "messages", []).length];
  const splices = edits.flatMap((edit): JsonEdit[] =>
    edit.kind === "replace-text"
      ? [setValue(edit.part.path, edit.text)]
      : roundMessages(edit.reply, edit.results).map((json) => ({ kind: "insert", path: end, json })),
  );
  return Buffer.from(new JsonSource(body.text).edit(splices));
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
