import { type JsonEdit, setValue } from "../json-edits.js";
import type { Ending, TextFilter } from "../protocol.js";
import { filterWhole } from "../text-filter.js";
import { stringAt, withArguments } from "./blocks.js";
import type { Block, BlockEventName } from "./types.js";

/** A whole block as the client gets it: the same object, if nothing in it changes. */
export function forClient(block: Block, filter?: () => TextFilter, replaced?: Ending["arguments"]): Block {
  const json = block.call && replaced?.get(block.call);
  if (json !== undefined) return withArguments(block, json);
  if (!filter || block.kind !== "text") return block;
  const text = stringAt(block.members, "text");
  const shown = filterWhole(filter, text);
  return shown === text ? block : { ...block, members: new Map(block.members).set("text", JSON.stringify(shown)) };
}

/** The edits that one event of a text block needs. Its start may hold text, as well as its deltas. */
export function filterEvent(name: BlockEventName, json: string, filter: TextFilter): JsonEdit[] {
  if (name === "content_block_stop") return [];
  const holder = name === "content_block_start" ? "content_block" : "delta";
  const text: unknown = JSON.parse(json)[holder].text;
  if (typeof text !== "string" || text === "") return [];
  const shown = filter.push(text);
  return shown === text ? [] : [setValue([holder, "text"], shown)];
}
