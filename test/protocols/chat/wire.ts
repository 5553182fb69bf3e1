export const DONE = "data: [DONE]\n\n";
export const USAGE = { prompt_tokens: 3, completion_tokens: 2, total_tokens: 5 };
export const ASK = { model: "scripted", messages: [{ role: "user", content: "Go ahead." }] };

export const call = (name, args = "{}", id = `call_${name}`) => ({
  id,
  type: "function",
  function: { name, arguments: args },
});

/** A call as a delta carries it. */
export const indexed = (index, ...parts) => ({ index, ...call(...parts) });

/** A fragment with nothing but more arguments. */
export const more = (args, fields = {}) => ({ ...fields, function: { arguments: args } });

export function chunk(delta, finish = null, { index = 0, ...fields } = {}) {
  const choices = [{ index, delta, finish_reason: finish }];
  return { id: "reply-1", object: "chat.completion.chunk", created: 1, model: "scripted", choices, ...fields };
}

export const events = (...chunks) => chunks.map((data) => `data: ${JSON.stringify(data)}\n\n`).join("");

/** A whole stream of `deltas`. */
export function streamOf(deltas, finish = "tool_calls", fields = {}) {
  const chunks = [{ role: "assistant" }, ...deltas].map((delta) => chunk(delta, null, fields));
  return events(...chunks, chunk({}, finish, fields)) + DONE;
}

/** A whole stream with one chunk for each fragment of a call. */
export const fragments = (...entries) => streamOf(entries.map((entry) => ({ tool_calls: [entry] })));

export function completion(...messages) {
  const choices = messages.map((message, index) => ({
    index,
    message: { role: "assistant", content: null, ...message },
    finish_reason: message.tool_calls ? "tool_calls" : "stop",
  }));
  return JSON.stringify({ id: "reply-1", object: "chat.completion", created: 1, model: "scripted", choices }, null, 1);
}

/** One message as an upstream would send it, streamed or not. */
export function replyOf(stream, message, id = "reply-1") {
  if (!stream) return completion(message);
  const { tool_calls = [], ...rest } = message;
  const deltas = [rest, ...tool_calls.map((entry, index) => ({ tool_calls: [{ index, ...entry }] }))];
  return streamOf(deltas, tool_calls.length > 0 ? "tool_calls" : "stop", { id });
}

export function chunksIn(text) {
  return text.split("\n").flatMap((line) => (line.startsWith("data: {") ? [JSON.parse(line.slice(6))] : []));
}

export function callsIn(text) {
  return chunksIn(text).flatMap(({ choices = [] }) => choices.flatMap(({ delta }) => delta?.tool_calls ?? []));
}
