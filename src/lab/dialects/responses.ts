import { randomBytes } from "node:crypto";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import type { Message } from "../chat-messages.js";
import { type Dialect, openAiError } from "./dialect.js";
import { type Item, itemSchema, messagesOfItems } from "./responses-items.js";
import { responseEvents, responseOf, type ScriptedResponse } from "./responses-reply.js";

const MAX_STORED_IDS = 10_000;

const requestSchema = z.object({
  model: z.string(),
  stream: z.boolean().nullish(),
  store: z.boolean().nullish(),
  instructions: z.string().nullish(),
  previous_response_id: z.string().nullish(),
  input: z.union([z.string().transform((content): Item[] => [{ role: "user", content }]), z.array(itemSchema)]),
});

function isReference({ type, role }: Item): boolean {
  return type === "item_reference" || (!type && !role);
}

/** A provider refuses to go on from a response whose call has no output. */
function checkAnswered(earlier: readonly Item[], items: readonly Item[]): void {
  const answered = new Set(items.filter(({ type }) => type?.endsWith("_call_output")).map((item) => item.call_id));
  const open = earlier.find((item) => item.call_id && !answered.has(item.call_id));
  if (open) throw new Error(`no tool output found for function call ${open.call_id}`);
}

/** Like a provider, it stores what it said, for `previous_response_id` and `item_reference`. */
export function responsesDialect(): Dialect {
  const stored = new LRUCache<string, readonly Item[]>({ max: MAX_STORED_IDS });
  const recall = (id: string): readonly Item[] => {
    const items = stored.get(id);
    if (!items) throw new Error(`nothing is stored under the id ${id}`);
    return items;
  };
  const remember = (items: readonly Item[], { id, output }: ScriptedResponse): void => {
    stored.set(id, [...items, ...output]);
    for (const item of output) stored.set(String(item.id), [item]);
  };
  return {
    read(body) {
      const { model, stream, store, instructions, previous_response_id: previous, input } = requestSchema.parse(body);
      const earlier = previous ? recall(previous) : [];
      const items = [...earlier, ...input.flatMap((item) => (isReference(item) ? recall(String(item.id)) : [item]))];
      checkAnswered(earlier, items);
      const respond = (message: Message): ScriptedResponse => {
        const response = responseOf(message, model, randomBytes(12).toString("hex"));
        if (store !== false) remember(items, response);
        return response;
      };
      return {
        stream: Boolean(stream),
        messages: [...(instructions ? [{ role: "system", content: instructions }] : []), ...messagesOfItems(items)],
        body: (message) => JSON.stringify(respond(message)),
        events: (message) => responseEvents(respond(message)),
      };
    },
    errorBody: openAiError,
  };
}
