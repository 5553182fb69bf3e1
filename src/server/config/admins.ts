import ipaddr from "ipaddr.js";
import { z } from "zod";
import { wildcard } from "../../text/wildcard.js";
import { ROLES, type Role } from "../admin/api/types.js";
import { adminTokenOf, OWN_NAME } from "../admin-token.js";
import { readFileOf } from "./read.js";
import { Resolver } from "./resolve.js";
import { list, text, variable } from "./schema.js";

export interface ProxySettings {
  /** It holds the user's name. */
  readonly header: string;
  readonly groupsHeader?: string;
  readonly secret?: string;
  isAt(address: string): boolean;
  /** The highest that the user or one of the groups has. */
  roleOf(user: string, groups: readonly string[]): Role | undefined;
}

/** Who may use the console and the admin API, besides the holder of the gateway's own token. */
export interface Admins {
  readonly tokens: readonly { readonly name: string; readonly role: Role; readonly token: string }[];
  readonly proxy?: ProxySettings;
}

type Range = ReturnType<typeof ipaddr.parseCIDR>;

const header = text(/^[\w-]+$/, "must be a header's name, such as X-Forwarded-Email.");
const address = text(/./, "must be an address.").refine(
  (each) => ipaddr.isValid(each) || ipaddr.isValidCIDR(each),
  "must be an IP address or a range, such as 10.0.0.0/24.",
);
const people = list(text(/./, 'must be a name, a pattern such as "*@corp.example", or group:NAME.')).optional();

const tokenSchema = z.strictObject(
  {
    name: text(/^[^\p{C}]{1,100}$/u, "must be a name of up to 100 characters.").refine(
      (name) => name.toLowerCase() !== OWN_NAME,
      "is the name of the gateway's own token, so the log could not tell them apart. Choose another.",
    ),
    role: z.preprocess((value) => (typeof value === "string" ? value.toLowerCase() : value), z.enum(ROLES)),
    token_env: variable,
  },
  { error: "must be a map with a name, a role and token_env." },
);

const proxySchema = z.strictObject(
  {
    header,
    groups_header: header.optional(),
    from: list(address),
    secret_env: variable.optional(),
    view: people,
    review: people,
    approve: people,
  },
  { error: "must be a map with header, from and a role." },
);

export const adminsSchema = z.strictObject(
  {
    version: z.literal(1, { error: 'must be 1, unquoted: this release reads "version: 1".' }),
    tokens: z.array(tokenSchema, { error: 'must be a list. Start each item with "- name:".' }).optional(),
    proxy: proxySchema.optional(),
  },
  { error: 'the file must be a map. Start it with "version: 1".' },
);

/** Throws an InputError that lists every problem, one a line, each led by its place. */
export function loadAdmins(file: string, env: NodeJS.ProcessEnv): Admins {
  const { data, check } = readFileOf(file, adminsSchema, { tokens: tokenSchema, proxy: proxySchema });
  const resolver = new Resolver(file, env);
  const tokens = (data.tokens ?? []).map(({ name, role, token_env }, at) => ({
    name,
    role,
    token: resolver.clientKey(token_env, ["tokens", at, "token_env"]),
  }));
  const proxy = data.proxy && proxyOf(data.proxy, resolver);
  const own = adminTokenOf(env);
  const message = "holds the gateway's own token, which may do everything. Make a new one with: openssl rand -hex 24";
  for (const [at, { token }] of tokens.entries())
    if (token === own) resolver.problems.push({ path: ["tokens", at, "token_env"], message });
  if (own && proxy?.secret === own) resolver.problems.push({ path: ["proxy", "secret_env"], message });
  check(resolver.problems);
  return { tokens, proxy };
}

function proxyOf(entry: z.infer<typeof proxySchema>, resolver: Resolver): ProxySettings {
  const ranges = entry.from.map(rangeOf);
  const isAt = (address: string): boolean => {
    const own = ipaddr.isValid(address) && ipaddr.process(address);
    return ranges.some((range) => own && own.kind() === range[0].kind() && own.match(range));
  };
  const problem = (message: string): unknown => resolver.problems.push({ path: ["proxy"], message });
  if (!entry.secret_env && (isAt("127.0.0.1") || isAt("::1")))
    problem("any program on this machine, an agent's tools too, could send that header. Add secret_env.");
  if (!ROLES.some((role) => entry[role])) problem("gives nobody a role. Add view, review or approve.");
  const holders = ROLES.map((role) => {
    const names = entry[role] ?? [];
    const groups = names.flatMap((name) => /^group:(.+)/.exec(name)?.[1] ?? []);
    if (groups.length > 0 && !entry.groups_header) problem(`${role} names a group. Add groups_header.`);
    return { role, groups, hasUser: wildcard(names.filter((name) => !name.startsWith("group:"))) };
  });
  return {
    header: entry.header,
    groupsHeader: entry.groups_header,
    secret: entry.secret_env && resolver.clientKey(entry.secret_env, ["proxy", "secret_env"]),
    isAt,
    roleOf: (user, own) =>
      holders.findLast(({ groups, hasUser }) => hasUser(user) || groups.some((each) => own.includes(each)))?.role,
  };
}

function rangeOf(text: string): Range {
  if (ipaddr.isValidCIDR(text)) return ipaddr.parseCIDR(text);
  const one = ipaddr.process(text);
  return [one, one.kind() === "ipv4" ? 32 : 128];
}
