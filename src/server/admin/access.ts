import { hash, timingSafeEqual } from "node:crypto";
import type { HttpBindings } from "@hono/node-server";
import type { Context, MiddlewareHandler } from "hono";
import { inert } from "../../text/escapes.js";
import { OWN_NAME } from "../admin-token.js";
import type { Admins, ProxySettings } from "../config/admins.js";
import { ApiFailure } from "./api/input.js";
import { type Operator, ROLES, type Role } from "./api/types.js";

export type AdminEnv = { Bindings: HttpBindings; Variables: { operator: Operator } };

/** Digests are of one length, so the time taken tells nothing of the secret's. */
function isSame(given: string, secret: string): boolean {
  return timingSafeEqual(hash("sha256", Buffer.from(given, "latin1"), "buffer"), hash("sha256", secret, "buffer"));
}

/**
 * Finds out who calls. That is needed on loopback too: the agent's own tools, and any page in the operator's browser,
 * can reach the port. `token` is the gateway's own, which may do everything.
 */
export function identify(token: string, admins: Admins | undefined): MiddlewareHandler<AdminEnv> {
  const tokens = [{ name: OWN_NAME, role: "approve", token } as const, ...(admins?.tokens ?? [])];
  return async (c, next) => {
    c.header("cache-control", "no-store");
    c.header("x-content-type-options", "nosniff");
    const given = /^bearer +(\S.*)$/i.exec(c.req.header("authorization") ?? "")?.[1];
    const holder = given ? tokens.find((each) => isSame(given, each.token)) : undefined;
    const operator: Operator | undefined = holder
      ? { name: holder.name, role: holder.role, via: "token" }
      : admins?.proxy && vouchedFor(c, admins.proxy);
    if (!operator) {
      c.header("www-authenticate", "Bearer");
      throw new ApiFailure(
        "unauthorized",
        "Send the admin token as `Authorization: Bearer TOKEN`. It is FIREBREAK_ADMIN_TOKEN, else the one printed at start.",
      );
    }
    c.set("operator", operator);
    return next();
  };
}

export function needs(role: Role): MiddlewareHandler<AdminEnv> {
  return async (c, next) => {
    const { name, role: own } = c.get("operator");
    if (ROLES.indexOf(own) >= ROLES.indexOf(role)) return next();
    throw new ApiFailure("forbidden", `This needs the role ${role}, and ${name} has the role ${own}.`);
  };
}

function vouchedFor(c: Context<AdminEnv>, proxy: ProxySettings): Operator | undefined {
  const name = textOf(c, proxy.header).trim();
  if (!name || !proxy.isAt(c.env.incoming.socket.remoteAddress ?? "")) return undefined;
  if (proxy.secret && !secretsIn(c).some((each) => isSame(each, proxy.secret ?? ""))) return undefined;
  // The proxy knows its user by a cookie, which a browser sends for any site's form too. No form can send this type.
  if (c.req.method !== "GET" && !/^application\/json\b/i.test(c.req.header("content-type") ?? ""))
    throw new ApiFailure("forbidden", "Through the proxy, send content-type: application/json.");
  const groups = (proxy.groupsHeader && textOf(c, proxy.groupsHeader).split(",")) || [];
  // Names match in any letter case, and in lower case a sign such as the Kelvin's would pass for a letter.
  const role =
    name === name.normalize() &&
    proxy.roleOf(
      name,
      groups.map((group) => group.trim()),
    );
  const shown = inert(name, 100);
  if (role) return { name: shown, role, via: "proxy" };
  throw new ApiFailure("forbidden", `${shown} has no role here. Ask for one in the file that --admins names.`);
}

/** Proxies send UTF-8, which Node reads as Latin-1. */
function textOf(c: Context<AdminEnv>, header: string): string {
  return Buffer.from(c.req.header(header) ?? "", "latin1").toString();
}

/** oauth2-proxy sends it as the password of Basic authentication. */
function secretsIn(c: Context<AdminEnv>): string[] {
  const basic = /^basic +(\S+)$/i.exec(c.req.header("authorization") ?? "")?.[1] ?? "";
  return [
    c.req.header("x-firebreak-proxy-secret") ?? "",
    Buffer.from(basic, "base64")
      .toString("latin1")
      .replace(/^[^:]*:/, ""),
  ];
}
