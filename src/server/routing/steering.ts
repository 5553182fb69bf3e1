import { GatewayError } from "../../errors.js";
import { quoteBriefly } from "../../protocols/json-parse.js";
import { isObject } from "../../protocols/json-shape.js";
import { steers } from "../headers.js";

/** With these, a gateway behind this one, such as LiteLLM, lets a request pick the address that it is sent to. */
const PICKS_ADDRESS = new Set([
  "api_base",
  "aws_bedrock_runtime_endpoint",
  "aws_sts_endpoint",
  "azure_endpoint",
  "base_url",
  "custom_llm_provider",
  "extra_headers",
  "headers",
  "litellm_params",
  "model_list",
  "user_config",
]);

/** These name a model other than the one that `models` was matched against. */
const PICKS_MODEL = new Set([
  "content_policy_fallbacks",
  "context_window_fallbacks",
  "deployment_id",
  "fallbacks",
  "model",
  "models",
  "target_model_names",
]);

/** Fields whose own members such a gateway merges into the request. */
const NESTS = new Set(["extra_body", "fallbacks", "context_window_fallbacks", "content_policy_fallbacks"]);

export type Field = readonly [name: string, value: unknown];

/** Stands for a value that could not be read, and so may hold anything. */
export const UNREAD = Symbol("unread");

export function fieldsOf(value: unknown): Field[] {
  return isObject(value) ? Object.entries(value) : [];
}

/** The model by which a request is routed. */
export function modelIn(fields: readonly Field[]): string | undefined {
  const field = fields.find(([name]) => name === "model");
  if (!field || field[1] === null) return undefined;
  // No pattern but `*` matches this, so a list or an unread value cannot slip past the mapping.
  return typeof field[1] === "string" ? field[1] : "";
}

export function bearsOnRouting(name: string): boolean {
  const folded = name.toLowerCase();
  return PICKS_ADDRESS.has(folded) || PICKS_MODEL.has(folded) || NESTS.has(folded);
}

/** A field whose name can lead a request beyond the operator's mapping. */
export interface Steering {
  /** Refused rather than removed: the app would believe that it got the provider which it asked for. */
  readonly refusal: GatewayError;
  /** Its value chooses nothing, as with `extra_headers` that only name the app. */
  readonly harmless: boolean;
}

/** The worst of the body's fields and the query's. */
export function findSteering(body: readonly Field[], query: string, modelsAreMapped: boolean): Steering | undefined {
  const routed = body.findIndex(([name]) => name === "model");
  const others = body.filter((_, index) => index !== routed);
  const found = suspects(query ? [...others, ...new URLSearchParams(query)] : others, modelsAreMapped);
  const harmful = found.find((field) => chooses(field, modelsAreMapped));
  const [name] = harmful ?? found[0] ?? [];
  if (name === undefined) return undefined;
  const message = `${quoteBriefly(name)} would let this request choose its own upstream or model. Remove it, and set that in the gateway's configuration.`;
  return { refusal: new GatewayError("invalid_request", message), harmless: !harmful };
}

function suspects(fields: readonly Field[], modelsAreMapped: boolean): Field[] {
  return fields.flatMap((field) => {
    const [name, value] = field;
    // Servers written in Go match JSON keys in any letter case.
    const folded = name.toLowerCase();
    if (PICKS_ADDRESS.has(folded) || (modelsAreMapped && PICKS_MODEL.has(folded))) return [field];
    if (!NESTS.has(name)) return [];
    return value === UNREAD ? [field] : suspects([value].flat().flatMap(fieldsOf), modelsAreMapped);
  });
}

function chooses([name, value]: Field, modelsAreMapped: boolean): boolean {
  if (value === null || (Array.isArray(value) && value.length === 0)) return false;
  if (!isObject(value)) return true;
  const members = Object.entries(value);
  if (name === "extra_headers" || name === "headers") return members.some(([key]) => steers(key.trim().toLowerCase()));
  if (name !== "litellm_params") return members.length > 0;
  return suspects(members, modelsAreMapped).some((member) => chooses(member, modelsAreMapped));
}
