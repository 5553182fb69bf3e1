import { GatewayError } from "../../errors.js";
import { type Conversation, forcedToolOf } from "../conversation.js";
import type { JsonDocument } from "../json-document.js";
import { isAbsent, isBlank, type JsonObject, optionalFlag, optionalString, shapeError } from "../json-shape.js";
import { webToolsIn } from "../web-search.js";
import { wireObject } from "./shape.js";
import { readTools } from "./tools.js";
import { TurnReader } from "./turns.js";

export function read(body: JsonDocument): Conversation {
  const request = wireObject(body.value, []);
  if (!isAbsent(request.thread)) {
    throw new GatewayError(
      "thread_unsupported_request",
      "Firebreak cannot see the history of a message thread. Leave out thread, and send the whole history.",
    );
  }
  const { turns, unseen } = readTurns(request, body);
  const { tools, hosted } = readTools(request);
  const web = webToolsIn(request);
  const stream = optionalFlag(request, "stream");
  const config = wireObject(request.output_config ?? {}, ["output_config"]);
  return {
    model: optionalString(request, "model", []) ?? "",
    stream,
    turns,
    tools,
    hostedTools: [...hosted, ...web],
    forcedTool: forcedToolOf(request),
    structuredOutput: !isAbsent(config.format) || !isAbsent(request.output_format),
    unseenInput: unseen || web.length > 0,
  };
}

function readTurns({ system, messages }: JsonObject, body: JsonDocument): TurnReader {
  if (!Array.isArray(messages)) throw shapeError(["messages"], "must be an array");
  const reader = new TurnReader(body);
  // No message holds the system prompt, so it shares the first one's index.
  if (!isBlank(system)) reader.add(body.pieceAt("system"), () => reader.read("system", 0, system, ["system"]));
  const readMessage = (value: unknown, index: number): void => {
    const path = ["messages", index];
    const { role, content } = wireObject(value, path);
    if (role !== "user" && role !== "assistant" && role !== "system") {
      throw shapeError([...path, "role"], "must be user, assistant or system");
    }
    reader.read(role, index, content, [...path, "content"]);
  };
  messages.forEach((value, index) => {
    reader.add(body.pieceAt("messages", index), () => readMessage(value, index));
  });
  return reader;
}
