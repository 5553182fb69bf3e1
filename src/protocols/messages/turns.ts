import type { JsonPath } from "../../text/structure/types.js";
import type { TextPart, ToolCall } from "../conversation.js";
import type { Written } from "../json-document.js";
import { isAbsent, isObject, type JsonObject, optionalString, shapeError } from "../json-shape.js";
import { TurnList } from "../turn-list.js";
import { citesWeb } from "../web-search.js";
import { readCall } from "./blocks.js";
import { SEAM_TEXT } from "./outgoing.js";
import { holdsNoText, isSigned, readPassage, showsMoreThanText } from "./passages.js";
import { kindOf, wireObject } from "./shape.js";
import { isToolChange } from "./tools.js";

type Speaker = "system" | "user" | "assistant";

/** A run of blocks that the message's own author wrote. */
interface Run {
  readonly parts: TextPart[];
  readonly calls: ToolCall[];
}

type Item = { readonly part: TextPart } | { readonly block: JsonObject; readonly path: JsonPath };

/** Splits wire messages into turns: one message can hold results, retrieved text and its author's own words. */
export class TurnReader extends TurnList {
  #run: Run | undefined;

  constructor(private readonly source: Written) {
    super();
  }

  read(role: Speaker, index: number, content: unknown, path: JsonPath): void {
    const before = this.turns.length;
    this.#run = undefined;
    for (const item of itemsOf(content, path)) {
      if ("block" in item) this.#addBlock(role, index, item.block, item.path);
      // The gateway wrote the seam, so it is no part of what the model said.
      else if (role !== "assistant" || item.part.text !== SEAM_TEXT) this.#runOf(role, index).parts.push(item.part);
    }
    if (this.turns.length === before) this.#runOf(role, index);
    this.unseen ||= role === "assistant" && Array.isArray(content) && content.some(citesWeb);
    if (isOpaque(content)) this.#markOpaque(role, before);
  }

  /** Marks the author's own turns from `start` on. With none, an image came with the results beside it. */
  #markOpaque(role: Speaker, start: number): void {
    const turns = this.turns.slice(start);
    const spoke = turns.some((turn) => turn.role === role);
    for (const [offset, turn] of turns.entries()) {
      if (!spoke || turn.role === role) this.turns[start + offset] = { ...turn, opaque: true };
    }
  }

  #addBlock(role: Speaker, index: number, block: JsonObject, path: JsonPath): void {
    // A tool that a message adds is read with the others.
    if (holdsNoText(block) || isToolChange(block)) return;
    const kind = role === "assistant" ? kindOf(block, path) : "other";
    // Signed thinking gives no part, so that no edit can reach it.
    if (kind === "thinking" || kind === "provider-call") return;
    if (kind === "call") {
      const call = readCall(block, path, this.source.membersAt(path));
      this.#runOf(role, index).calls.push(call);
      this.record(call.id, call, index);
      return;
    }
    this.#run = undefined;
    if (block.type === "tool_result") this.#addResult(index, block, path);
    else this.#addPassage(index, block, path, isSigned(block));
  }

  #addResult(index: number, result: JsonObject, path: JsonPath): void {
    const parts: TextPart[] = [];
    this.turns.push({
      role: "tool",
      index,
      parts,
      call: this.answer(optionalString(result, "tool_use_id", path)),
      ...(isOpaque(result.content) && { opaque: true }),
      ...(result.is_error === true && { failed: true }),
    });
    for (const item of itemsOf(result.content, [...path, "content"])) {
      if ("part" in item) parts.push(item.part);
      // A document is a third party's text, however far the tool that fetched it is trusted.
      else if (!holdsNoText(item.block)) this.#addPassage(index, item.block, item.path);
    }
  }

  #addPassage(index: number, block: JsonObject, path: JsonPath, signed = false): void {
    const { parts, unseen, opaque } = readPassage(block, path);
    this.unseen ||= unseen;
    this.turns.push({ role: "tool", index, parts, ...(opaque && { opaque }), ...(signed && { signed }) });
  }

  #runOf(role: Speaker, index: number): Run {
    if (this.#run) return this.#run;
    const run: Run = { parts: [], calls: [] };
    this.turns.push(role === "assistant" ? { role, index, ...run } : { role, index, parts: run.parts });
    this.#run = run;
    return run;
  }
}

function isOpaque(content: unknown): boolean {
  return Array.isArray(content) && content.some((block) => isObject(block) && showsMoreThanText(block));
}

function itemsOf(content: unknown, path: JsonPath): Item[] {
  if (isAbsent(content)) return [];
  if (typeof content === "string") return [{ part: { text: content, path } }];
  if (!Array.isArray(content)) throw shapeError(path, "must be a string or an array of blocks");
  return content.map((value, position): Item => {
    const blockPath = [...path, position];
    if (typeof value === "string") return { part: { text: value, path: blockPath } };
    const block = wireObject(value, blockPath);
    if (block.type !== "text") return { block, path: blockPath };
    if (typeof block.text !== "string") throw shapeError([...blockPath, "text"], "must be a string");
    return { part: { text: block.text, path: [...blockPath, "text"] } };
  });
}
