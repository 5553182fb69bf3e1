import assert from "node:assert/strict";
import type { Turn } from "../conversation.js";
import type { JsonDocument } from "../json-document.js";
import { insertJson, insertValue, type JsonEdit, setValue } from "../json-edits.js";
import { isObject, type JsonObject, optionalArray } from "../json-shape.js";
import { type Edit, type Reply, type Step, toolChangesIn } from "../protocol.js";
import { blockJson, stringAt, textBlock } from "./blocks.js";
import { replaceTurns } from "./replace-turns.js";
import { blocksOf, kindOf, wireObject } from "./shape.js";
import { editToolList } from "./tool-edits.js";
import type { Block, MessagesRaw } from "./types.js";

type MessagesEdit = Edit<MessagesRaw>;

export function apply(body: JsonDocument, edits: readonly MessagesEdit[]): Uint8Array {
  if (edits.length === 0) return body.bytes;
  const request = wireObject(body.value, []);
  const messages = optionalArray(request, "messages", []).filter(isObject);

  const splices = edits.flatMap((edit): JsonEdit[] => {
    switch (edit.kind) {
      case "replace-text":
        return [setValue(edit.part.path, edit.text)];
      case "rename-key":
        return [{ kind: "rename", path: edit.path, name: edit.name }];
      case "insert-turn":
        return edit.role === "user" ? insertUserText(edit.text, edit.after, messages) : [];

      case "append-round":
        return roundOf(edit.reply, edit.results).map((json) => insertMessage(messages.length, json));
      default:
        return [];
    }
  });
  const joint = [
    ...replaceTurns(edits, messages),
    ...editToolList(toolChangesIn(edits), request),
    ...insertSystemText(edits, request),
  ];
  return body.edit([...splices, ...joint]);
}

function insertMessage(position: number, json: string): JsonEdit {
  return insertJson(["messages", position], json);
}

/** All system insertions at once, since a string prompt is one value that another edit may replace too. */
function insertSystemText(edits: readonly MessagesEdit[], { system }: JsonObject): JsonEdit[] {
  const inserts = edits.flatMap((edit) => (edit.kind === "insert-turn" && edit.role === "system" ? [edit] : []));
  if (Array.isArray(system)) {
    return inserts.map(({ text, after }) => insertValue(["system", after ? system.length : 0], { type: "text", text }));
  }
  if (inserts.length === 0) return [];
  let own = typeof system === "string" ? system : "";
  for (const edit of edits) if (edit.kind === "replace-text" && edit.part.path[0] === "system") own = edit.text;
  const texts = [...inserts.filter(({ after }) => !after), { text: own }, ...inserts.filter(({ after }) => after)];
  return [setValue(["system"], texts.flatMap(({ text }) => text || []).join("\n\n"))];
}

function insertUserText(text: string, after: Turn | undefined, messages: readonly JsonObject[]): JsonEdit[] {
  const message = JSON.stringify({ role: "user", content: text });
  if (!after || after.parts[0]?.path[0] === "system") return [insertMessage(0, message)];
  let { index } = after;
  // Nothing may come between a call and its result, or between results, so the text waits for the last of them.
  while (blocksOf(messages[index + 1]).some(({ type }) => type === "tool_result")) index++;
  const { role, content } = messages[index] ?? {};
  if (role === "user" && Array.isArray(content)) {
    return [insertValue(["messages", index, "content", content.length], { type: "text", text })];
  }
  // The provider resumes a paused turn only if no message follows it.
  const last = blocksOf(messages[index]).at(-1);
  return last && kindOf(last, []) === "provider-call" ? [] : [insertMessage(index + 1, message)];
}

export function transcribe(steps: readonly Step<MessagesRaw>[]): string[] {
  return steps.flatMap((step) => {
    if (step.kind === "round") return roundOf(step.reply, step.results);
    if (step.kind === "reply") return messageOf("assistant", step.reply.raw.blocks);
    return messageOf(step.role, [textBlock(step.text)]);
  });
}

function roundOf({ raw }: Reply<MessagesRaw>, results: readonly string[]): string[] {
  const calls = raw.blocks.flatMap(({ call }) => call ?? []);
  assert(calls.length === results.length, "a round needs one result for each call");
  const content = calls.map(({ id }, position) => ({
    type: "tool_result",
    tool_use_id: id,
    content: results[position],
  }));
  const answers = content.length > 0 ? [JSON.stringify({ role: "user", content })] : [];
  return [...messageOf("assistant", raw.blocks), ...answers];
}

/** The provider writes blank text blocks and empty messages, but refuses both in a request. */
function messageOf(role: "assistant" | "user", blocks: readonly Block[]): string[] {
  const kept = blocks.filter(({ kind, members }) => kind !== "text" || stringAt(members, "text").trim() !== "");
  return kept.length > 0 ? [`{"role":"${role}","content":[${kept.map(blockJson).join(",")}]}`] : [];
}
