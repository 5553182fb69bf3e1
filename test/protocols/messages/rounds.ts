import { Readable } from "node:stream";
import { messages } from "../../../src/protocols/messages/index.js";
import { read } from "./requests.js";

/** Decodes one upstream body, giving its pieces to `writer`. */
export async function decoded(stream, body, writer) {
  const source = Readable.from([Buffer.from(body)]);
  for await (const event of messages.decode(source, read({ stream }), { maxBytes: 1e6 })) {
    if (event.kind === "reply") return event.reply;
    await writer?.pass(event.piece);
  }
}

/** What the client gets of `bodies`, each the upstream's reply in one round. */
export async function written(stream, bodies, filter, endingOf = () => ({})) {
  let sent = "";
  const write = (data = "") => {
    sent += Buffer.from(data).toString();
  };
  const writer = messages.writer(read({ stream }), { started: true, write, end: write }, filter);
  let last = {};
  for (const body of bodies) last = await decoded(stream, body, writer);
  await writer.finish(last, { notices: new Map(), ...endingOf(last) });
  return sent;
}
