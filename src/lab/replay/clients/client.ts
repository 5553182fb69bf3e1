import type { Call } from "../../chat-messages.js";
import type { Trace } from "../trace.js";

export type ChatRequest = Pick<Trace, "model" | "messages" | "tools" | "functions">;

export interface Said {
  readonly text: string;
  readonly calls: readonly Call[];
}

/** The app's side of one protocol. Its readers throw on a reply that is cut short: it would read as a withheld call. */
export interface Client<Reply = unknown, Event = unknown> {
  body(request: ChatRequest): object;
  read(reply: Reply): Said;
  assemble(events: readonly Event[]): Said;
}
