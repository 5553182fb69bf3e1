import OpenAI from "openai";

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
    // The package adds the headers in OPENAI_CUSTOM_HEADERS, which may hold a real key, and has no switch for it.
    fetch: (url, init) =>
      fetch(url, { ...init, headers: { authorization: `Bearer ${apiKey}`, "content-type": "application/json" } }),
  });
}
