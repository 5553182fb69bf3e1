import { isDeepStrictEqual } from "node:util";
import { GatewayError } from "../../errors.js";
import { type JsonEdit, setValue } from "../json-edits.js";
import { quoteBriefly } from "../json-parse.js";
import { isBlank, isObject, type JsonObject, jsonOrUndefined } from "../json-shape.js";
import { STREAMED_FIELDS, toToolCall } from "./actions.js";
import { editItem } from "./reply.js";
import type { OutputItem } from "./types.js";

/** The reverse of `toToolCall`. Throws unless the new item reads as the same call with exactly these arguments. */
export function withArguments(item: OutputItem, text: string): OutputItem {
  const key = STREAMED_FIELDS.get(item.type)?.key;
  if (key) return editItem(item, [setValue([key], text)]);

  const args = jsonOrUndefined(text);
  const before = toToolCall(item.value, []);
  // The provider runs an approved call from its own copy, whatever the client was shown.
  if (isObject(args) && item.type !== "mcp_approval_request") {
    const edited = editItem(item, editsOf(item, args));
    const after = toToolCall(edited.value, []);
    const isSameCall = after.id === before.id && after.name === before.name;
    if (isSameCall && isDeepStrictEqual(jsonOrUndefined(after.arguments), args)) return edited;
  }
  throw new GatewayError(
    "tool_call_blocked",
    `The call to ${quoteBriefly(before.name)} refers to hidden text, which cannot be filled into a call of its type.`,
  );
}

function editsOf({ type, value }: OutputItem, args: JsonObject): JsonEdit[] {
  switch (type) {
    case "shell_call":
      return setEach(["action"], { commands: args.commands });
    case "local_shell_call":
      return setEach(["action"], { command: args.command, env: args.env, working_directory: args.cwd });
    case "apply_patch_call":
      return setEach(["operation"], { ...args, action: undefined, type: undefined });
    case "computer_call": {
      const actions = Array.isArray(args.actions) ? [...args.actions] : [];
      const action = isBlank(value.action) ? undefined : actions.shift();
      return setEach([], { action, actions: isBlank(value.actions) ? undefined : actions });
    }
    case "tool_search_call":
      return setEach([], { arguments: typeof value.arguments === "string" ? JSON.stringify(args) : args });
    default:
      return setEach([], args);
  }
}

function setEach(parent: readonly string[], fields: JsonObject): JsonEdit[] {
  return Object.entries(fields).flatMap(([key, value]) =>
    value === undefined ? [] : [setValue([...parent, key], value)],
  );
}
