import type { UpstreamSettings } from "../routing/settings.js";
import { conflicts } from "./check.js";
import { readFileOf } from "./read.js";
import { type AppSettings, Resolver } from "./resolve.js";
import { appSchema, configSchema, upstreamSchema } from "./schema.js";

export interface Config {
  readonly upstreams: readonly UpstreamSettings[];
  readonly apps?: readonly AppSettings[];
}

/** Throws an InputError that lists every problem, one a line, each led by its place. */
export function loadConfig(file: string, env: NodeJS.ProcessEnv): Config {
  const { data, check } = readFileOf(file, configSchema, { upstreams: upstreamSchema, apps: appSchema });
  const resolver = new Resolver(file, env);
  const upstreams = data.upstreams.flatMap((entry, index) => resolver.upstream(entry, ["upstreams", index]) ?? []);
  const apps = data.apps?.map((entry, index) => resolver.app(entry, ["apps", index]));
  check([...conflicts(data), ...resolver.problems]);
  return { upstreams, apps };
}
