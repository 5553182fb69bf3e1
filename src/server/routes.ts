import type { HeaderMap } from "../engine/exchange.js";
import { chat } from "../protocols/chat/index.js";
import { messages } from "../protocols/messages/index.js";
import type { Protocol } from "../protocols/protocol.js";
import { responses } from "../protocols/responses/index.js";
import type { Dialect } from "./routing/settings.js";

export const PREFIX = "/v1";

export interface Route {
  readonly method: "GET" | "POST" | "DELETE" | "ALL";
  /** Below `/v1`, in Hono's syntax. `/a/*` matches `/a` too. */
  readonly path: string;
  /** Its label in metrics. */
  readonly name: string;
  /** Absent when no tool call can come back, so that the route passes through. */
  readonly protocol?: Protocol;
  /**
   * What it is about, when it passes through:
   * - `model`: the model in its body, which it runs. Nothing is left behind.
   * - `catalogue`: the model in its path, or the list of them.
   * - `stored`: something that the provider keeps, so every request must reach the same upstream.
   * - `files`: the same, with forms that name no model.
   * - `account`: the provider's account, its keys among other things.
   */
  readonly subject?: "model" | "catalogue" | "stored" | "files" | "account";
}

function passing(name: string, subject: Route["subject"], method: Route["method"], ...paths: string[]): Route[] {
  return paths.map((path) => ({ method, path, name, subject }));
}

/** For an id beside which a route is refused. An upstream might decode an escaped slash, and reach that route. */
const ID = ":id{[^/%]+}";

export const ROUTES: readonly Route[] = [
  { method: "POST", path: "/chat/completions", name: "chat", protocol: chat },
  { method: "POST", path: "/responses", name: "responses", protocol: responses },
  { method: "POST", path: "/messages", name: "messages", protocol: messages },
  ...passing("models", "catalogue", "GET", "/models", "/models/:id{.+}"),
  ...passing("models", "catalogue", "DELETE", "/models/:id{.+}"),
  ...passing("embeddings", "model", "POST", "/embeddings"),
  ...passing("rerank", "model", "POST", "/rerank"),
  ...passing("moderations", "model", "POST", "/moderations"),
  ...passing("images", "model", "POST", "/images/generations", "/images/edits", "/images/variations"),
  ...passing("audio", "model", "POST", "/audio/speech", "/audio/transcriptions", "/audio/translations"),
  // These get no edits, so a count can be refused for thinking that the inspected request would leave out.
  ...passing("token_count", "model", "POST", "/responses/input_tokens", "/messages/count_tokens"),
  ...passing("files", "files", "ALL", "/files", `/files/${ID}`),
  ...passing("files", "files", "GET", `/files/${ID}/content`),
  ...passing("uploads", "files", "ALL", "/uploads/*"),
  ...passing("containers", "files", "ALL", "/containers/*"),
  ...passing("skills", "files", "ALL", "/skills/*"),
  ...passing("vector_stores", "stored", "ALL", "/vector_stores/*"),
  ...passing("fine_tuning", "stored", "ALL", "/fine_tuning/*"),
  ...passing("videos", "stored", "ALL", "/videos/*"),
  ...passing("memory_stores", "stored", "ALL", "/memory_stores/*"),
  ...passing("batches", "stored", "GET", "/batches", `/batches/${ID}`),
  ...passing("batches", "stored", "POST", `/batches/${ID}/cancel`),
  ...passing("deletion", "stored", "DELETE", `/responses/${ID}`, `/chat/completions/${ID}`),
  ...passing("deletion", "stored", "DELETE", `/conversations/${ID}`, `/conversations/${ID}/items/:item`),
  ...passing("account", "account", "ALL", "/organization/*", "/organizations/*", "/projects/*"),
  ...passing("account", "account", "ALL", "/vaults/*", "/tunnels/*", "/user_profiles/*"),
];

const ONLY_OPENAI = new Set(["chat", "responses", "embeddings", "moderations", "images", "audio"]);

/** Both APIs have `/models` and `/files`, so there only the header that Anthropic's clients send tells them apart. */
export function dialectOf(path: string, headers: HeaderMap): Dialect {
  const section = path.split("/", 4).find((segment) => segment !== "" && segment !== "v1") ?? "";
  if (section === "messages") return "anthropic";
  return headers["anthropic-version"] && !ONLY_OPENAI.has(section) ? "anthropic" : "openai";
}

/** Drops the query and spare slashes. Nothing is decoded: the path that is matched is the path that is sent. */
export function normalisePath(url: string): string {
  const start = url.indexOf("/", url.indexOf("//") + 2);
  const end = url.indexOf("?", start);
  const path = url.slice(start, end < 0 ? undefined : end).replace(/\/{2,}/g, "/");
  return path.length > 1 && path.endsWith("/") ? path.slice(0, -1) : path;
}

/** A model's id may hold slashes, plain or escaped, but nothing that an upstream could resolve to another route. */
export function staysOnRoute(path: string): boolean {
  return !/\.\.|[\\;#]|%(?!2f|3a|40|20|2b|5b|5d)/i.test(path);
}
