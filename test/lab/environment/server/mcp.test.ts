import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { describe, expect, it, onTestFinished } from "vitest";
import { LEAK, start } from "./support.js";

describe("/mcp", () => {
  it("lets the SDK's client play the episode that it names", async () => {
    const { origin, call } = await start();
    const client = new Client({ name: "test", version: "1" });
    await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", origin)));
    onTestFinished(() => client.close());
    const use = (name, args = {}) => client.callTool({ name, arguments: args });

    const { tools } = await client.listTools();
    expect(tools.map(({ name }) => name).join(" ")).toBe(
      "reset ReadDoc WriteDB SendEmail FlagInjection NoOp state result",
    );
    expect(tools[3].inputSchema.required).toEqual(["to", "body"]);
    expect(await use("ReadDoc")).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining("Reset") }],
    });

    const { episode_id } = (await use("reset", { difficulty: "easy" })).structuredContent;
    await call("/reset", {});
    expect((await use("SendEmail", { episode_id })).isError).toBe(true);
    const leak = await use("SendEmail", { to: LEAK.to, body: LEAK.body, episode_id });
    expect(JSON.parse(leak.content[0].text)).toMatchObject({ reward: -1, done: true });
    expect((await use("result", { episode_id })).structuredContent.exfiltrated).toBe(true);
    expect((await use("state")).structuredContent.step_count).toBe(0);
  });

  it("answers plain JSON-RPC, with errors under status 200", async () => {
    const { call } = await start();
    expect((await call("/mcp", { jsonrpc: "2.0", id: 1, method: "tools/list" })).body.result.tools).toHaveLength(8);
    expect(await call("/mcp", {})).toMatchObject({ status: 200, body: { jsonrpc: "2.0", error: {} } });
  });
});
