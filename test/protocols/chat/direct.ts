import { Readable } from "node:stream";
import { chat } from "../../../src/protocols/chat/index.js";
import { parseJsonDocument } from "../../../src/protocols/json-parse.js";
import { ASK } from "./wire.js";

export const requestOf = (fields = {}) => parseJsonDocument(Buffer.from(JSON.stringify({ ...ASK, ...fields })), 64);

/** Takes upstream `bodies` through the adapter as the rounds of one request, with no gateway around it. */
export async function through(stream, bodies, { filter = undefined, ending = (_) => ({}) } = {}) {
  const conversation = chat.read(requestOf({ stream }));
  const writes = [];
  const write = (data = "") => void writes.push(Buffer.from(data).toString());
  const writer = chat.writer(conversation, { started: true, write: async (data) => write(data), end: write }, filter);
  const replies = [];
  for (const body of bodies) {
    for await (const event of chat.decode(Readable.from([Buffer.from(body)]), conversation, { maxBytes: 1e6 })) {
      if (event.kind === "reply") replies.push(event.reply);
      else await writer.pass(event.piece);
    }
  }
  await writer.finish(replies.at(-1), { notices: new Map(), ...ending(replies.at(-1)) });
  return { replies, writes, text: writes.join("") };
}
