import type { Context } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { z } from "zod";
import { FirebreakError } from "../../../errors.js";
import { jsonOrUndefined } from "../../../protocols/json-shape.js";
import { inert } from "../../../text/escapes.js";

const STATUS = {
  invalid_json: 400,
  invalid_request: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  not_reviewed: 409,
  no_excerpt: 409,
  not_testable: 409,
  already_decided: 409,
  request_too_large: 413,
  internal_error: 500,
  store_unavailable: 503,
} as const;

/** Ends a request to the admin API. */
export class ApiFailure extends FirebreakError {
  readonly status: ContentfulStatusCode;

  constructor(
    readonly code: keyof typeof STATUS,
    message: string,
  ) {
    super(message);
    this.status = STATUS[code];
  }
}

export const text = z.string().max(200);

/** In milliseconds since 1970. */
export const moment = z.iso
  .datetime({ offset: true, error: "must be a time such as 2030-01-31T09:00:00Z" })
  .transform((time) => Date.parse(time));

function checked<T>(schema: z.ZodType<T>, input: unknown, place: string): T {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  const problems = result.error.issues.map(({ path, message }) => `${path.join(".") || place}: ${inert(message, 200)}`);
  throw new ApiFailure("invalid_request", problems.join("; "));
}

/** An empty parameter, as a form sends it, counts as none. */
export function queryOf<T>(c: Context, schema: z.ZodType<T>): T {
  const given = Object.entries(c.req.queries()).map(([name, values]) => [name, values.join()]);
  return checked(schema, Object.fromEntries(given.filter(([, value]) => value)), "query");
}

/** Whatever its content type, so that a plain `curl -d` works. The token, not the type, keeps other sites out. */
export async function bodyOf<T>(c: Context, schema: z.ZodType<T>, example: string): Promise<T> {
  const body = jsonOrUndefined(await c.req.text());
  if (body === undefined) {
    throw new ApiFailure("invalid_json", `The body is not JSON. Send an object such as ${example}.`);
  }
  return checked(schema, body, "body");
}
