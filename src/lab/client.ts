import type OpenAI from "openai";
import { isolatedClient } from "../sentinel/judge/client.js";

/** The timeout is long because a request may wait for a judge. */
export function labClient(baseURL: string, apiKey: string | undefined): OpenAI {
  return isolatedClient({ baseURL, apiKey, timeout: 300_000 });
}
