import { createParser } from "eventsource-parser";
import { replyTooLarge } from "./reply-body.js";

export type SseItem =
  | { readonly kind: "event"; readonly name: string | undefined; readonly data: string }
  | { readonly kind: "comment"; readonly text: string }
  /** The body ended inside an event. `data` is as much of it as arrived. */
  | { readonly kind: "cut"; readonly data: string };

/** Throws `upstream_reply_too_large` when an unfinished event grows past `maxLength` characters. */
export async function* readSse(body: AsyncIterable<Uint8Array>, maxLength: number): AsyncIterable<SseItem> {
  const items: SseItem[] = [];
  let ended = false;
  const parser = createParser({
    maxBufferSize: maxLength,
    onEvent: ({ event, data }) => items.push(ended ? { kind: "cut", data } : { kind: "event", name: event, data }),
    onComment: (text) => items.push({ kind: "comment", text }),
    onError: (error) => {
      if (error.type === "max-buffer-size-exceeded") throw replyTooLarge(maxLength);
      if (ended) items.push({ kind: "cut", data: "" });
    },
  });
  const decoder = new TextDecoder();
  let afterCarriageReturn = false;
  for await (const bytes of body) {
    const text = decoder.decode(bytes, { stream: true });
    if (text === "") continue;
    // Left to itself, the parser holds back an event that ends in CR until more arrives.
    const fresh = afterCarriageReturn && text.startsWith("\n") ? text.slice(1) : text;
    afterCarriageReturn = text.endsWith("\r");
    parser.feed(fresh.replace(/\r\n?/g, "\n"));
    for (const item of items.splice(0)) yield item;
  }
  ended = true;
  parser.feed("\n\n");
  yield* items;
}

/** One whole event. A line break in JSON is only white space, and many clients cannot read multi-line data. */
export function sseData(json: string): string {
  return `data: ${json.replace(/[\r\n]/g, " ")}\n\n`;
}

export function sseComment(text: string): string {
  return `: ${text}\n\n`;
}

/** An event for clients that dispatch on its name. */
export function sseEvent(name: string, json: string): string {
  return `event: ${name}\n${sseData(json)}`;
}
