import { z } from "zod";
import { KINDS } from "../routing/settings.js";

export function text(pattern: RegExp, error: string): z.ZodString {
  return z.string({ error }).trim().regex(pattern, { error });
}

/** One item may stand without brackets. */
export function list(item: z.ZodString) {
  const items = z.array(item).min(1, "is empty. Fill it in or remove it.");
  return z.preprocess((value) => (Array.isArray(value) ? value : [value]), items);
}

const name = text(/^[\w.-]{1,64}$/, 'must be text of up to 64 ASCII letters, digits, "_", "." and "-".');
export const variable = text(
  /^[A-Za-z_]\w*$/,
  "must be the name of an environment variable, without $. No key belongs here.",
);
const file = text(/./, "must be a name or a path.");
const prefix = text(/^\/(?!v1$)\w[\w-]*$/, "must be one path segment other than /v1, such as /support.");

function headers(value: z.ZodString) {
  return z.record(z.string().regex(/^[\w-]+$/), value, { error: "must map plain header names to text." });
}

export const upstreamSchema = z.strictObject(
  {
    name: name.describe("Its name, for an app's upstreams."),
    kind: z
      .preprocess((value) => (typeof value === "string" ? value.toLowerCase() : value), z.enum(KINDS))
      .describe("It decides the APIs, and the header of a held key."),
    url: text(/./, "must be a base URL.")
      .optional()
      .describe("The base URL. openai, anthropic, gemini and ollama have a default."),
    models: list(text(/./, 'must be a model\'s name or a pattern, in quotes, such as "gpt-*".'))
      .optional()
      .describe("Names or patterns; for Azure, of deployments. Default: any."),
    prefix: prefix.optional().describe("One path segment before /v1, under which alone it is reached."),
    key_env: variable.optional().describe("The variable with a key that the gateway holds."),
    pass_key: z
      .boolean({ error: "must be true or false." })
      .optional()
      .describe("Whether it gets the app's own key otherwise. Default: true, except for ollama and vllm."),
    headers: headers(text(/^[ -~]+$/, "must be one line of ASCII text. Put a number in quotes."))
      .optional()
      .describe("Headers to add."),
    headers_env: headers(variable).optional().describe("The same, with names of variables as values."),
    ca_file: file.optional().describe("PEM certificates to trust in place of the usual ones."),
  },
  { error: "must be a map with a name and a kind." },
);

export const appSchema = z.strictObject(
  {
    name: name.describe("Its name in metrics, logs and request.app."),
    key_env: list(variable)
      .optional()
      .describe("The variable with its client key, of 16 characters or more. Two while rotating."),
    prefix: prefix.optional().describe("One path segment, before the upstream's."),
    policy: file.optional().describe("A bundled name, or a path from this file. Default: --policy."),
    upstreams: list(name).optional().describe("Those that it may use. Default: all."),
  },
  { error: "must be a map with a name." },
);

const ITEMS = { error: 'must be a list of one or more. Start each item with "- name:".' };

export const configSchema = z.strictObject(
  {
    version: z.literal(1, { error: 'must be 1, unquoted: this release reads "version: 1".' }).describe("1."),
    upstreams: z.array(upstreamSchema, ITEMS).min(1, ITEMS).describe("The first that fits a request is used."),
    apps: z
      .array(appSchema, ITEMS)
      .min(1, ITEMS)
      .optional()
      .describe("Each request must belong to one. One with no key and no prefix takes the rest."),
  },
  { error: 'the file must be a map. Start it with "version: 1" and "upstreams:".' },
);

export type UpstreamEntry = z.infer<typeof upstreamSchema>;
export type AppEntry = z.infer<typeof appSchema>;
export type ConfigFile = z.infer<typeof configSchema>;
