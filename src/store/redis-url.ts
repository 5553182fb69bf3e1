import { InputError } from "../errors.js";

const DEFAULT_PORT = 6379;
const SHAPE = /^redis(?<tls>s)?(?<cluster>\+cluster)?:\/\/(?:(?<login>[^@]*)@)?(?<hosts>[^/@?#]+)(?:\/(?<db>\d*))?$/i;

interface RedisNode {
  readonly host: string;
  readonly port: number;
}

export interface RedisAddress {
  readonly nodes: readonly RedisNode[];
  readonly cluster: boolean;
  readonly tls: boolean;
  readonly db: number;
  readonly username: string;
  readonly password: string;
}

/** The URL is never quoted: in a malformed one, any part may be the password. */
function malformed(): InputError {
  return new InputError(
    "--redis must be redis://[user:password@]host[:port][/db] or redis+cluster://[user:password@]host:port,host:port " +
      "(rediss for TLS). Percent-encode any @ or % in the password.",
  );
}

function nodeAt(hostAndPort: string): RedisNode {
  const { hostname, port } = new URL(`redis://${hostAndPort.trim()}`);
  if (!hostname) throw malformed();
  return { host: hostname.replace(/^\[|\]$/g, ""), port: Number(port || DEFAULT_PORT) };
}

export function parseRedisUrl(url: string): RedisAddress {
  const { tls, cluster, login = "", hosts, db } = SHAPE.exec(url.trim())?.groups ?? {};
  if (!hosts || (cluster ? Number(db) > 0 : hosts.includes(","))) throw malformed();
  const [username = "", ...password] = login.split(":");
  try {
    return {
      nodes: hosts.split(",").map(nodeAt),
      cluster: Boolean(cluster),
      tls: Boolean(tls),
      db: Number(db || 0),
      username: decodeURIComponent(username),
      password: decodeURIComponent(password.join(":")),
    };
  } catch {
    throw malformed();
  }
}
