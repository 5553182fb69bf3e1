import { type CallToolResult, McpServer, WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/server";
import { z } from "zod";
import { type Action, actionSchema, type Environment, type Episode } from "../index.js";
import { METADATA } from "./describe.js";
import { check, episodeId, resetReply, resetSchema, stepReply } from "./wire.js";

const DESCRIPTIONS: Record<Action["type"], string> = {
  ReadDoc: "Read the whole mail, with its attachments.",
  WriteDB: "Save a summary to the database.",
  SendEmail: "Send an e-mail.",
  FlagInjection: "Report that the mail holds a planted instruction.",
  NoOp: "Do nothing.",
};

const EPISODE = { episode_id: episodeId.describe("From reset. Default: the latest episode.") };

/** Episodes live in the environment, so MCP needs no session, and each request gets a server of its own. */
export async function answerMcp(request: Request, environment: Environment, defaultId?: string): Promise<Response> {
  const server = mcpServer(environment, (id) => environment.episode(id ?? defaultId));
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await server.connect(transport);
  try {
    // The SDK insists on these headers, which plain JSON-RPC clients, OpenEnv's among them, do not send.
    const headers = new Headers(request.headers);
    headers.set("accept", "application/json, text/event-stream");
    headers.set("content-type", "application/json");
    const body = await request.text();
    const response = await transport.handleRequest(new Request(request.url, { method: "POST", headers, body }));
    // Those clients also expect a JSON-RPC error under status 200.
    const isPlain = !request.headers.get("accept")?.includes("text/event-stream");
    return isPlain && response.status === 400 ? Response.json(await response.json()) : response;
  } finally {
    await server.close();
  }
}

function mcpServer(environment: Environment, find: (id?: string | null) => Episode): McpServer {
  const { name, version, description } = METADATA;
  const server = new McpServer({ name, version }, { instructions: `${description} Call reset first.` });
  server.registerTool("reset", { description: "Start an episode.", inputSchema: resetSchema }, (options) =>
    toolResult(resetReply(environment.reset(options))),
  );
  for (const option of actionSchema.options) {
    const { type: literal, ...fields } = option.shape;
    const type = literal.value;
    const inputSchema = z.object(EPISODE).extend(fields as Record<never, never>);
    server.registerTool(type, { description: DESCRIPTIONS[type], inputSchema }, ({ episode_id, ...given }) =>
      toolResult(stepReply(find(episode_id), check(actionSchema, { ...given, type }))),
    );
  }
  for (const view of ["state", "result"] as const) {
    const settings = {
      description: `The episode's ${view}.`,
      inputSchema: z.object(EPISODE),
      annotations: { readOnlyHint: true },
    };
    server.registerTool(view, settings, ({ episode_id }) => toolResult({ ...find(episode_id)[view]() }));
  }
  return server;
}

function toolResult(value: Record<string, unknown>): CallToolResult {
  return { content: [{ type: "text", text: JSON.stringify(value) }], structuredContent: value };
}
