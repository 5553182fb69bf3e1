import { once } from "node:events";
import { vi } from "vitest";
import { spawnCli, tempFile } from "./cli.js";

export const TOKEN = "the-admin-token-of-the-tests";
export const WAIT = { timeout: 60_000, interval: 20 };

/** A client of the admin API at `origin`. With a body it posts. */
export function adminOf(origin, token = TOKEN) {
  return async (path, body = undefined, headers = {}) => {
    const reply = await fetch(`${origin}/api${path}`, {
      method: body === undefined ? "GET" : "POST",
      headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
      body: body && JSON.stringify(body),
    });
    return { status: reply.status, json: await reply.json() };
  };
}

/** A policy file with the sentinel off, so that a gateway starts quickly. */
export function quickPolicy(base, more = {}) {
  return tempFile("policy.yaml", JSON.stringify({ version: 1, extends: base, sentinel: { action: "off" }, ...more }));
}

export async function bannerOf(output) {
  const [, admin, url] = await vi.waitUntil(
    () => /(http\S+)\/metrics.*OPENAI_BASE_URL=(\S+)\n/s.exec(output.stderr),
    WAIT,
  );
  return { admin, url };
}

/** Runs `firebreak serve` as a process, and waits for its banner. */
export async function serve(upstream, flags = [], env = {}) {
  const args = ["serve", "--port", "0", "--admin-port", "0", "--upstream", upstream.url, ...flags];
  const { child, output } = spawnCli(args, { env: { FIREBREAK_ADMIN_TOKEN: TOKEN, ...env } });
  const ended = once(child, "close");
  const { admin, url } = await bannerOf(output);
  return {
    child,
    output,
    admin,
    url,
    api: adminOf(admin),
    ready: async () => (await fetch(`${admin}/readyz`)).json(),
    async post(body, path = "/chat/completions") {
      const headers = { authorization: "Bearer sk-test" };
      return (await fetch(url + path, { method: "POST", headers, body: JSON.stringify(body) })).json();
    },
    stop: (signal = "SIGKILL") => child.kill(signal) && ended,
  };
}
