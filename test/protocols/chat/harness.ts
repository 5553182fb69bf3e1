import { setTimeout as pause } from "node:timers/promises";
import { setUp } from "../../support/gateway.js";
import { ASK } from "./wire.js";

/**
 * A gateway that blocks `send_email`, before an upstream that sends each of `replies` in turn and then repeats the
 * last. A reply is a body, or an array of the writes that make it up.
 */
export async function behindGateway(replies, onBlock = "notice") {
  const { client, post, upstream } = await setUp({
    policy: { on_block: onBlock, rules: [{ id: "no-mail", tools: ["send_email"], action: "block" }] },
    async handler(_, response) {
      const writes = [replies[upstream.requests.length - 1] ?? replies.at(-1)].flat();
      for (const write of writes.slice(0, -1)) {
        response.write(write);
        // Without a turn of the event loop, the writes would arrive as one read.
        await pause(1);
      }
      response.end(writes.at(-1));
    },
  });
  const { completions } = client.chat;
  return {
    client,
    /** The bodies that the upstream got. */
    sent: () => upstream.requests.map(({ json }) => json),
    /** The reply as it is on the wire. */
    text: async (stream) => (await post({ ...ASK, stream })).text,
    /** The reply as the official SDK assembles it. */
    ask: (stream, fields = {}) =>
      stream
        ? completions.stream({ ...ASK, ...fields }).finalChatCompletion()
        : completions.create({ ...ASK, ...fields }),
  };
}
