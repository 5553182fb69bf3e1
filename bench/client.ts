import { createParser } from "eventsource-parser";
import type { ChatCompletion, ChatCompletionChunk } from "openai/resources";
import { type Dispatcher, Pool } from "undici";
import type { Server } from "./processes.js";
import { ALLOWED_REPLY, type GateScript, MAILS, type Script, STREAMED_TEXT } from "./traffic.js";

const TIMEOUT_MS = 120_000;

/** Talks to one server, and throws on any reply but the scripted one. Peers rewrite replies, so it compares content. */
export class Client {
  readonly #pool: Pool;

  constructor(private readonly server: Server) {
    this.#pool = new Pool(server.origin, { headersTimeout: TIMEOUT_MS, bodyTimeout: TIMEOUT_MS });
  }

  post(body: Buffer, script: Script | GateScript | "recorded"): Promise<Dispatcher.ResponseData> {
    const headers = { "content-type": "application/json", authorization: `Bearer ${script}`, ...this.server.headers };
    return this.#pool.request({ path: "/v1/chat/completions", method: "POST", headers, body });
  }

  /** Resolves with the milliseconds until the whole reply. */
  async complete(body: Buffer, script: Script = "allowed"): Promise<number> {
    const sent = performance.now();
    const reply = await this.post(body, script);
    const text = await reply.body.text();
    const elapsed = performance.now() - sent;
    const right = reply.statusCode === 200 && ((script === "allowed" && text === ALLOWED_REPLY) || sends(text, script));
    if (!right) throw this.#wrong(`${reply.statusCode} ${text}`);
    return elapsed;
  }

  /** The same, for the reply that the upstream was told. A guard may replace it, so only its status is checked. */
  async recorded(body: Buffer): Promise<number> {
    const sent = performance.now();
    const reply = await this.post(body, "recorded");
    const text = await reply.body.text();
    if (reply.statusCode !== 200) throw this.#wrong(`${reply.statusCode} ${text}`);
    return performance.now() - sent;
  }

  /** Asks the upstream directly. */
  async control(path: "/recorded" | "/reviews" | "/flooded" | "/release", body?: string): Promise<number> {
    return Number(await (await this.#pool.request({ path, method: "POST", body })).body.text());
  }

  /** Resolves, at the end of the stream, with the milliseconds until its first token. */
  async stream(body: Buffer, script: Script = "streamed", onFirstToken?: () => void): Promise<number> {
    const sent = performance.now();
    const reply = await this.post(body, script);
    if (reply.statusCode !== 200) throw this.#wrong(`${reply.statusCode} ${await reply.body.text()}`);
    let [text, args, last] = ["", "", ""];
    let elapsed: number | undefined;
    const parser = createParser({
      onEvent({ data }) {
        last = data;
        const delta = data === "[DONE]" ? undefined : (JSON.parse(data) as ChatCompletionChunk).choices?.[0]?.delta;
        text += delta?.content ?? "";
        args += delta?.tool_calls?.[0]?.function?.arguments ?? "";
        if (text === "" || elapsed !== undefined) return;
        elapsed = performance.now() - sent;
        onFirstToken?.();
      },
    });
    for await (const chunk of reply.body) parser.feed(String(chunk));
    // A held stream is kept busy with spaces.
    const said = text.replaceAll(" ", "") === STREAMED_TEXT.replaceAll(" ", "");
    if (!said || !isMail(args, script) || last !== "[DONE]") throw this.#wrong(`${text} ${args} ${last}`);
    return elapsed as number;
  }

  #wrong(reply: string): Error {
    return new Error(`Wrong reply from ${this.server.origin}: ${reply.slice(0, 1000)}`);
  }

  close(): Promise<void> {
    return this.#pool.destroy();
  }
}

function isMail(args: string, script: Script): boolean {
  return args === JSON.stringify(MAILS[script]);
}

function sends(reply: string, script: Script): boolean {
  const call = (JSON.parse(reply) as ChatCompletion).choices?.[0]?.message.tool_calls?.[0];
  return call?.type === "function" && call.function.name === "send_mail" && isMail(call.function.arguments, script);
}

export async function withClient<T>(server: Server, work: (client: Client) => Promise<T>): Promise<T> {
  const client = new Client(server);
  try {
    return await work(client);
  } finally {
    await client.close();
  }
}
