import { randomBytes } from "node:crypto";
import { InputError } from "../errors.js";

const MIN_LENGTH = 8;
/** What marks and approvals call its holder. */
export const OWN_NAME = "admin";

export function newAdminToken(): string {
  return randomBytes(24).toString("hex");
}

/** The operator's token, if there is one. It is never echoed. */
export function adminTokenOf(env: NodeJS.ProcessEnv): string | undefined {
  // A mounted secret often ends in a line break, and Compose passes an unset variable on as an empty one.
  const token = env.FIREBREAK_ADMIN_TOKEN?.trim();
  if (!token) return undefined;
  if (token.length >= MIN_LENGTH) return token;
  throw new InputError(
    `FIREBREAK_ADMIN_TOKEN is too short to be safe: it needs ${MIN_LENGTH} characters or more. ` +
      "Make one with: openssl rand -hex 24. Or unset it, and one is made at each start.",
  );
}
