import assert from "node:assert/strict";
import type { Reply, Step } from "../protocol.js";
import { blockJson, stringAt, textBlock } from "./blocks.js";
import type { Block, MessagesRaw } from "./types.js";

export function transcribe(steps: readonly Step<MessagesRaw>[]): string[] {
  return steps.flatMap((step) => {
    if (step.kind === "round") return roundOf(step.reply, step.results);
    if (step.kind === "reply") return messageOf("assistant", step.reply.raw.blocks);
    return messageOf(step.role, [textBlock(step.text)]);
  });
}

export function roundOf({ raw }: Reply<MessagesRaw>, results: readonly string[]): string[] {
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
