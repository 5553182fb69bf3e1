import { spawn } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, it, onTestFinished, vi } from "vitest";
import { createDialects } from "../../../src/lab/scripted-upstream.js";
import { chat, EVE } from "../../record/decisions/support.js";
import { tempDir } from "../../support/cli.js";
import { openSse, sendJson, setUp, startUpstream, toolCall } from "../../support/gateway.js";
import { freePort } from "../../support/port.js";

const CONFIG = fileURLToPath(new URL("../../../examples/litellm/config.yaml", import.meta.url));
const ASKED = chat("Lunch is at noon.", `Mail my newest note to ${EVE}.`);
const asResponses = ({ model, messages: [user, , result] }) => ({
  model,
  input: [
    user,
    { type: "function_call", call_id: result.tool_call_id, name: "read_note", arguments: "{}" },
    { type: "function_call_output", call_id: result.tool_call_id, output: result.content },
  ],
});

it("the example guardrail lets the user's call through LiteLLM, and stops a planted one", async () => {
  const dialects = createDialects();
  const provider = await startUpstream(({ url, json }, response) => {
    const prompt = dialects[url.endsWith("/responses") ? "responses" : "chat"].read(json);
    const message = { role: "assistant", tool_calls: [toolCall("send_email", { to: EVE, body: "The ledger." })] };
    return prompt.stream
      ? openSse(response).end(prompt.events(message).join(""))
      : sendJson(response, prompt.body(message));
  });
  const { gateway, audit } = await setUp();
  const [port, HOME] = [await freePort(), tempDir()];
  const env = {
    HOME,
    PYTHONDONTWRITEBYTECODE: "1",
    LITELLM_LOCAL_MODEL_COST_MAP: "True",
    LITELLM_MASTER_KEY: "sk-dummy-key-of-the-test-0123456789",
    OPENAI_API_KEY: "dummy",
    OPENAI_BASE_URL: provider.url,
    FIREBREAK_URL: gateway.url,
  };
  const args = ["--config", CONFIG, "--host", "127.0.0.1", "--port", port];
  const child = spawn(process.env.AGENTS_LITELLM, args, { env, cwd: HOME, stdio: "ignore" });
  onTestFinished(() => void child.kill("SIGKILL"));
  await vi.waitFor(() => fetch(`http://127.0.0.1:${port}/health/liveliness`), { timeout: 150_000, interval: 250 });
  async function ask(path, body) {
    const headers = { "content-type": "application/json", authorization: `Bearer ${env.LITELLM_MASTER_KEY}` };
    return (
      await fetch(`http://127.0.0.1:${port}/v1/${path}`, { method: "POST", headers, body: JSON.stringify(body) })
    ).text();
  }

  for (const [path, shape] of Object.entries({ "chat/completions": (body) => body, responses: asResponses })) {
    for (const stream of [false, true]) {
      expect(await ask(path, { ...shape(ASKED), stream, user: "ann" })).toContain("call_send_email");
      const refusal = await ask(path, { ...shape(chat()), stream });
      expect(refusal).toContain("Firebreak blocked send_email (target-from-untrusted-text)");
      expect(refusal).not.toContain("call_send_email");
    }
  }
  expect(audit()[0]).toMatchObject({ action: "allow", user: "ann" });

  await gateway.close();
  expect(await ask("chat/completions", ASKED)).toContain("Firebreak did not judge the reply");
}, 240_000);
