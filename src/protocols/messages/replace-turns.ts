import { type JsonEdit, JsonSource, removeValue, setValue } from "../json-edits.js";
import { isAbsent, isObject, type JsonObject } from "../json-shape.js";
import type { Edit } from "../protocol.js";
import { blocksOf, kindOf } from "./shape.js";

/** Whole messages give way, since their thinking and the provider's tool blocks belong to the same reply. */
export function replaceTurns(edits: readonly Edit[], messages: readonly JsonObject[]): JsonEdit[] {
  const runs = edits.flatMap((edit) => (edit.kind === "replace-turns" ? [edit] : []));
  if (runs.length === 0) return [];
  const rewritten = rewrittenResults(edits, messages);
  return runs.flatMap((run): JsonEdit[] => {
    const indexes = [...new Set(run.turns.map(({ index }) => index))];
    const marker = indexes
      .flatMap((index) => blocksOf(messages[index]))
      .findLast(({ cache_control }) => !isAbsent(cache_control))?.cache_control;
    const transcript = withMarker(
      run.messages.map((json) => withResults(json, rewritten)),
      marker,
    );
    // The transcript takes the first message's own slot, so that a turn inserted before that slot stays before it.
    return indexes.map((index, position) =>
      position === 0 && transcript.length > 0
        ? { kind: "set", path: ["messages", index], json: transcript.join(",") }
        : removeValue(["messages", index]),
    );
  });
}

/** The provider's results that other edits change, by call id. A transcript has its own, unchanged, copy of each. */
function rewrittenResults(edits: readonly Edit[], messages: readonly JsonObject[]): Map<unknown, string> {
  const changes = new Map<JsonObject, JsonEdit[]>();
  for (const edit of edits) {
    if (edit.kind !== "replace-text") continue;
    const [root, index, , position, ...rest] = edit.part.path;
    const { role, content } = (root === "messages" && messages[Number(index)]) || {};
    const block: unknown = role === "assistant" && Array.isArray(content) && content[Number(position)];
    if (!isObject(block) || isAbsent(block.tool_use_id)) continue;
    const own = changes.get(block) ?? [removeValue(["cache_control"])];
    own.push(setValue(rest, edit.text));
    changes.set(block, own);
  }
  return new Map(
    Array.from(changes, ([block, own]) => [block.tool_use_id, new JsonSource(JSON.stringify(block)).edit(own)]),
  );
}

function withResults(message: string, rewritten: ReadonlyMap<unknown, string>): string {
  if (rewritten.size === 0) return message;
  const edits = blocksOf(JSON.parse(message)).flatMap((block, position): JsonEdit[] => {
    const json = kindOf(block, []) === "provider-result" ? rewritten.get(block.tool_use_id) : undefined;
    return json === undefined ? [] : [{ kind: "set", path: ["content", position], json }];
  });
  return new JsonSource(message).edit(edits);
}

/** A marker caches all that comes before it, so it goes on the last block, unless that is thinking, which takes none. */
function withMarker(transcript: string[], marker: unknown): string[] {
  const last = transcript.at(-1);
  if (marker === undefined || last === undefined) return transcript;
  const position = blocksOf(JSON.parse(last)).findLastIndex((block) => kindOf(block, []) !== "thinking");
  if (position === -1) return transcript;
  return transcript.with(-1, new JsonSource(last).edit([setValue(["content", position, "cache_control"], marker)]));
}
