import { isAbsent, type JsonObject, optionalString, shapeError } from "../json-shape.js";
import { argumentsOf, stringAt } from "./blocks.js";
import type { Block } from "./types.js";

/** Joins the deltas of one streamed block. */
export class BlockDraft {
  readonly #members: Map<string, string>;
  readonly #texts = new Map<string, string>();
  readonly #citations: unknown[] = [];
  #input = "";

  constructor(readonly start: Block) {
    this.#members = new Map(start.members);
  }

  add(delta: JsonObject): void {
    const { kind } = this.start;
    if (delta.type === "input_json_delta" || !isAbsent(delta.partial_json ?? delta.input ?? delta.arguments)) {
      // Some clients make a call of any such delta, whatever block it belongs to.
      if (kind !== "call" && kind !== "provider-call")
        throw shapeError(["delta"], "gives input to a block that is no call");
      this.#input += optionalString(delta, "partial_json", ["delta"]) ?? "";
    } else if (kind === "call") {
      throw shapeError(["delta"], "changes a call with something other than input");
    } else {
      for (const [key, value] of Object.entries(delta)) if (key !== "type") this.#addField(key, value);
    }
  }

  finish(): Block {
    const { kind, call } = this.start;
    const members = this.#members;
    for (const [key, text] of this.#texts) members.set(key, JSON.stringify(text));
    if (this.#citations.length > 0) {
      const opening: unknown = JSON.parse(members.get("citations") ?? "[]");
      members.set("citations", JSON.stringify([opening ?? [], this.#citations].flat()));
    }
    // As in the SDKs, deltas replace the start block's input. Only the one that is judged is ever written.
    if (this.#input.trim() !== "") members.set("input", this.#input);
    return { kind, members, call: call && { ...call, arguments: argumentsOf(members) } };
  }

  #addField(key: string, value: unknown): void {
    if (key === "citation") this.#citations.push(value);
    else if (typeof value !== "string" || key === "signature") this.#members.set(key, JSON.stringify(value));
    else this.#texts.set(key, (this.#texts.get(key) ?? stringAt(this.#members, key)) + value);
  }
}
