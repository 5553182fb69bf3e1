import type OpenAI from "openai";
import { isolatedClient } from "../sentinel/judge/client.js";

export function labClient(baseURL: string, apiKey: string): OpenAI {
  return isolatedClient({ baseURL, apiKey, timeout: 60_000 });
}
