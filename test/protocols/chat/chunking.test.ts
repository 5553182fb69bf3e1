import fc from "fast-check";
import { expect, it } from "vitest";
import { behindGateway } from "./harness.js";
import { call, completion, indexed, more, streamOf } from "./wire.js";

const cuts = fc.array(fc.nat(), { maxLength: 5 });
const words = fc.string({ unit: fc.constantFrom(...'ab \n"\\}{é😀'), maxLength: 12 });
const calls = fc.array(fc.record({ name: fc.constantFrom("get_news", "get_time", "send_email"), words, cuts }), {
  maxLength: 3,
});

/** Cuts a string or a buffer at each of `points`, even within a character. */
function cut(whole, points) {
  const ends = [...points.map((point) => point % (whole.length + 1)), whole.length].sort((a, b) => a - b);
  return ends.map((end, position) => whole.slice(ends[position - 1] ?? 0, end));
}

/** Merges the lanes in a drawn order, keeping the order within each. */
function interleave(lanes, draws) {
  const merged = [];
  for (let left = lanes; left.length > 0; left = left.filter((lane) => lane.length > 0)) {
    merged.push(left[draws.next().value % left.length].shift());
  }
  return merged;
}

function outcomeOf({ choices: [{ message, finish_reason }] }) {
  const blocked = message.content?.includes("no-mail") ?? false;
  // A notice holds the id of its decision, which is new each time.
  const content = blocked ? message.content.replace(/[\w-]{8,}/g, "") : message.content || "";
  return { blocked, content, finish_reason, calls: message.tool_calls ?? [] };
}

it("decides and assembles the same, however a reply is cut into deltas and reads", async () => {
  const replies = [];
  const gateway = await behindGateway(replies);
  const property = fc.asyncProperty(
    words,
    cuts,
    calls,
    cuts,
    fc.infiniteStream(fc.nat()),
    async (content, textCuts, drawn, byteCuts, order) => {
      const whole = drawn.map(({ name, words }, index) => call(name, JSON.stringify({ q: words }), `id${index}`));
      const openings = whole.map(({ id, function: { name } }, index) => ({
        tool_calls: [indexed(index, name, "", id)],
      }));
      const lanes = whole.map((entry, index) =>
        cut(entry.function.arguments, drawn[index].cuts).map((piece) => ({ tool_calls: [more(piece, { index })] })),
      );
      const deltas = interleave([cut(content, textCuts).map((piece) => ({ content: piece })), ...lanes], order);
      const body = streamOf([...openings, ...deltas], whole.length > 0 ? "tool_calls" : "stop");
      replies.push(
        completion(whole.length > 0 ? { content, tool_calls: whole } : { content }),
        cut(Buffer.from(body), byteCuts),
      );

      const plain = outcomeOf(await gateway.ask(false));
      expect(outcomeOf(await gateway.ask(true))).toEqual(plain);
      expect(plain.blocked).toBe(drawn.some(({ name }) => name === "send_email"));
    },
  );
  await fc.assert(property, { seed: 13, numRuns: 40 });
});
