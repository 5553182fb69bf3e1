import { Readable } from "node:stream";
import OpenAI from "openai";
import { request } from "undici";

/**
 * Posts as `fetch` would, at a fraction of its cost. It sets its own headers, because the package adds those in
 * OPENAI_CUSTOM_HEADERS, which may hold a real key, and has no switch for that.
 */
async function post(url: string, apiKey: string, { body, signal }: RequestInit = {}): Promise<Response> {
  const reply = await request(url, {
    method: "POST",
    headers: { authorization: `Bearer ${apiKey}`, "content-type": "application/json" },
    body: String(body),
    signal,
  });
  const headers = Object.entries(reply.headers).map(([name, value]): [string, string] => [name, String(value)]);
  const streamed = reply.headers["content-type"]?.includes("text/event-stream");
  const content = streamed ? Readable.toWeb(reply.body) : await reply.body.text();
  return new Response(content, { status: reply.statusCode, headers });
}

/** The official client, cut off from the account that the environment names. Failures show: it never retries. */
export function labClient(baseURL: string, apiKey: string): OpenAI {
  return new OpenAI({
    baseURL,
    apiKey,
    adminAPIKey: null,
    organization: null,
    project: null,
    webhookSecret: null,
    logLevel: "off",
    maxRetries: 0,
    timeout: 60_000,
    fetch: (url, init) => post(String(url), apiKey, init),
  });
}
