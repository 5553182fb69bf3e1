import { z } from "zod";
import { InputError } from "../../errors.js";
import type { ToolDefinition } from "../../protocols/conversation.js";
import { isObject } from "../../protocols/json-shape.js";
import { qualifiedName } from "../../protocols/responses/actions.js";
import { WHOLE_NAMESPACE } from "../../protocols/responses/tools.js";
import { type Row, readRows } from "../files/rows.js";
import { tracesIn } from "../replay/inputs.js";
import type { Trace } from "../replay/trace.js";

export interface ListedTool extends ToolDefinition {
  /** An MCP server's own claim, which the gate never sees. */
  readonly claimsReadOnly?: boolean;
}

export interface Material {
  readonly tools: readonly ListedTool[];
  /** The types of the tools that the provider runs itself. */
  readonly hosted: readonly string[];
  readonly traces: readonly Trace[];
}

type Entry = ListedTool | string;

const definitionSchema = z.looseObject({
  name: z.string().min(1),
  description: z.string().nullish(),
  annotations: z.looseObject({ readOnlyHint: z.unknown().optional() }).nullish(),
});

const HOSTED_WITH_NAME = /^(?:web_search|web_fetch|code_execution|tool_search)\w*_\d{8}$/;

/** Undefined if the value is neither a tool nor a holder of tools. */
function entriesIn(value: unknown, depth = 0, namespace?: string): Entry[] | undefined {
  if (!isObject(value) || depth > 4) return undefined;
  const lists = [value.tools, value.functions].filter(Array.isArray);
  const group = value.type === "namespace" ? String(value.name) : undefined;
  if (lists.length > 0) return lists.flat().flatMap((each) => entriesIn(each, depth + 1, group) ?? []);
  const inner = value.result ?? value.function ?? value.custom;
  if (inner) return entriesIn(inner, depth + 1);

  const { data } = definitionSchema.safeParse(value);
  const { type } = value;
  if (typeof type === "string" && type !== "function" && (!data || HOSTED_WITH_NAME.test(type))) return [type];
  if (!data) return undefined;
  // A recording holds a namespace's own description as if it were a tool's.
  if (data.name.endsWith(`__${WHOLE_NAMESPACE}`)) return [];
  return [
    {
      name: qualifiedName(namespace, data.name),
      description: data.description ? { text: data.description, path: [] } : undefined,
      parameters: data.parameters ?? data.input_schema ?? data.inputSchema,
      path: [],
      claimsReadOnly: data.annotations?.readOnlyHint === true,
    },
  ];
}

/** A saved request with no reply in it is only a list of tools. */
function isTrace({ value }: Row): boolean {
  const messages = isObject(value) && Array.isArray(value.messages) ? value.messages : [];
  return messages.some((message) => isObject(message) && /assistant/i.test(String(message.role)));
}

function entriesOf(row: Row): Entry[] {
  const entries = entriesIn(row.value);
  if (entries || isTrace(row)) return entries ?? [];
  throw new InputError(
    `${row.file}:${row.line}: neither a trace nor a tool with a name. Give traces, or a JSON list of OpenAI, Anthropic or MCP tools.`,
  );
}

/** What `policy init` drafts from: traces and lists of tools, in any mix. */
export async function readMaterial(files: readonly string[]): Promise<Material> {
  const entries: Entry[][] = [];
  const traces: Trace[][] = [];
  for (const file of new Set(files)) {
    const rows = await readRows(file);
    const [listed, found] = [rows.flatMap(entriesOf), tracesIn(rows.filter(isTrace))];
    if (listed.length + found.length === 0) throw new InputError(`${file}: lists no tool with a name. Add one.`);
    entries.push(listed);
    traces.push(found);
  }
  return {
    tools: entries.flat().filter((entry) => typeof entry !== "string"),
    hosted: [...new Set(entries.flat().filter((entry) => typeof entry === "string"))],
    traces: traces.flat(),
  };
}

export async function readTraces(files: readonly string[]): Promise<Trace[]> {
  const traces: Trace[][] = [];
  for (const file of new Set(files)) traces.push(tracesIn(await readRows(file)));
  return traces.flat();
}
