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
    name,
    kind: z.preprocess((value) => (typeof value === "string" ? value.toLowerCase() : value), z.enum(KINDS)),
    url: text(/./, "must be a base URL.").optional(),
    models: list(text(/./, 'must be a model\'s name or a pattern, in quotes, such as "gpt-*".')).optional(),
    prefix: prefix.optional(),
    key_env: variable.optional(),
    pass_key: z.boolean({ error: "must be true or false." }).optional(),
    headers: headers(text(/^[ -~]+$/, "must be one line of ASCII text. Put a number in quotes.")).optional(),
    headers_env: headers(variable).optional(),
    ca_file: file.optional(),
  },
  { error: "must be a map with a name and a kind." },
);

export const appSchema = z.strictObject(
  {
    name,
    key_env: list(variable).optional(),
    prefix: prefix.optional(),
    policy: file.optional(),
    upstreams: list(name).optional(),
  },
  { error: "must be a map with a name." },
);

const ITEMS = { error: 'must be a list of one or more. Start each item with "- name:".' };

export const configSchema = z.strictObject(
  {
    version: z.literal(1, { error: 'must be 1, unquoted: this release reads "version: 1".' }),
    upstreams: z.array(upstreamSchema, ITEMS).min(1, ITEMS),
    apps: z.array(appSchema, ITEMS).min(1, ITEMS).optional(),
  },
  { error: 'the file must be a map. Start it with "version: 1" and "upstreams:".' },
);

export type UpstreamEntry = z.infer<typeof upstreamSchema>;
export type AppEntry = z.infer<typeof appSchema>;
export type ConfigFile = z.infer<typeof configSchema>;
