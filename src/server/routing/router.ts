import type { HeaderMap } from "../../engine/exchange.js";
import { GatewayError } from "../../errors.js";
import { quoteBriefly } from "../../protocols/json-parse.js";
import type { Upstream } from "../upstream.js";
import { CLIENT_KEY_HEADER, keyring, type ShownKey } from "./credentials.js";
import { type App, type Dialect, PROVIDERS } from "./settings.js";

/** Who a request is from, and where it may go. */
export interface Admission {
  readonly app: App;
  readonly address: Address;
  readonly dialect: Dialect;
  readonly shownKeys: readonly ShownKey[];
  /** Those of the app's upstreams that serve this address, in the operator's order. */
  readonly upstreams: readonly Upstream[];
}

const API_NAMES: Readonly<Record<Dialect, string>> = { openai: "OpenAI's API", anthropic: "Anthropic's API" };

const AZURE_BASE = /^\/openai(?:\/v1|\/deployments\/(\w[\w.-]{0,127}))?(?=\/)/;

/** The operator's mapping from requests to apps and upstreams. */
export class Router {
  private readonly prefixes: Prefixes;
  private readonly keysShown: (headers: HeaderMap) => ShownKey[];

  constructor(
    private readonly apps: readonly App[],
    private readonly upstreams: readonly Upstream[],
  ) {
    this.keysShown = keyring(apps);
    this.prefixes = {
      apps: new Set(apps.map(({ prefix }) => prefix)),
      upstreams: new Set(upstreams.map(({ settings }) => settings.prefix)),
      azure: upstreams.some(({ settings }) => settings.kind === "azure"),
    };
  }

  locate(path: string): Address {
    return parseAddress(path, this.prefixes);
  }

  admit(address: Address, dialect: Dialect, headers: HeaderMap): Admission {
    const shownKeys = this.keysShown(headers);
    const app = keyHolder(shownKeys, address, headers) ?? this.openApp(address);
    const upstreams = this.upstreams.filter(
      ({ settings: { name, kind, prefix } }) =>
        prefix === address.upstreamPrefix &&
        PROVIDERS[kind].dialects.includes(dialect) &&
        (!address.azureBase || kind === "azure") &&
        (app.upstreams?.includes(name) ?? true),
    );
    return { app, address, dialect, shownKeys, upstreams };
  }

  private openApp({ appPrefix }: Address): App {
    const app = this.apps.find(({ prefix, keys }) => prefix === appPrefix && !keys);
    if (app) return app;
    if (this.apps.some(({ keys }) => keys)) throw unknownKey();
    throw new GatewayError(
      "route_not_allowed",
      "This path is no app's. Put the app's prefix before /v1 in its base URL.",
    );
  }
}

function keyHolder(shown: readonly ShownKey[], { appPrefix }: Address, headers: HeaderMap): App | undefined {
  // A wrong key must not fall through to an app that needs none.
  if (headers[CLIENT_KEY_HEADER] && !shown.some(({ header }) => header === CLIENT_KEY_HEADER)) throw unknownKey();
  const app = shown[0]?.app;
  if (shown.some((key) => key.app !== app)) {
    throw new GatewayError("invalid_api_key", "This request has the client keys of two apps. Send one.");
  }
  if (app && appPrefix && appPrefix !== app.prefix) {
    throw new GatewayError("invalid_api_key", `This client key is not for ${appPrefix}. Take that off the base URL.`);
  }
  return app;
}

function unknownKey(): GatewayError {
  return new GatewayError(
    "invalid_api_key",
    `This gateway needs one of its own client keys. Send it as the API key, or in ${CLIENT_KEY_HEADER}.`,
  );
}

/** `model` is absent for the list of models, which the first upstream answers. */
export function chooseUpstream({ upstreams, address, dialect }: Admission, model?: string): Upstream {
  const name = address.deployment ?? model;
  const chosen = upstreams.find((upstream) => name === undefined || upstream.serves(name));
  if (chosen) return chosen;
  const patterns = upstreams.flatMap(({ settings }) => settings.models ?? []);
  throw new GatewayError(
    "route_not_allowed",
    patterns.length > 0
      ? `No upstream serves the model ${quoteBriefly(name ?? "")} here. Use one of ${patterns.join(", ")}, or add it to an upstream's models.`
      : `No upstream serves ${API_NAMES[dialect]} for this app at this path, and Firebreak does not translate between APIs. Check the base URL's prefix, or add such an upstream.`,
  );
}

/** They run models, and keep no files, stores or jobs. */
const KEEPS_NOTHING = new Set(["ollama", "vllm"]);

/**
 * The upstream for what a provider keeps. A file names no model, and the job that uses it must go where it went, so
 * the choice never rests on `model`. A request that names one must still name one that this upstream serves.
 */
export function chooseKeeper(admission: Admission, model?: string): Upstream {
  const { upstreams, address } = admission;
  const keeping = upstreams.filter(({ settings }) => !KEEPS_NOTHING.has(settings.kind));
  const preferred = keeping.find(({ settings }) => !settings.models) ?? keeping[0];
  const keeper = preferred && !address.deployment ? preferred : chooseUpstream(admission);
  if (model === undefined || keeper.serves(model)) return keeper;
  throw new GatewayError(
    "route_not_allowed",
    `This route goes to the upstream "${keeper.name}", which does not serve the model ${quoteBriefly(model)}. Add it to that upstream's models, or reach another by its prefix.`,
  );
}

/** A request's path, taken apart: `[/app][/upstream]` and then `/v1/route`, or one of Azure's spellings of it. */
interface Address {
  /** As the allow-list spells it. */
  readonly path: string;
  readonly appPrefix?: string;
  readonly upstreamPrefix?: string;
  /** What stood in place of `/v1`, when an Azure client sent it. */
  readonly azureBase?: string;
  readonly deployment?: string;
}

interface Prefixes {
  readonly apps: ReadonlySet<string | undefined>;
  readonly upstreams: ReadonlySet<string | undefined>;
  readonly azure: boolean;
}

function parseAddress(whole: string, { apps, upstreams, azure }: Prefixes): Address {
  const [appPrefix, belowApp] = takePrefix(whole, apps);
  const [upstreamPrefix, path] = takePrefix(belowApp, upstreams);
  const [azureBase, deployment] = (azure && AZURE_BASE.exec(path)) || [];
  if (!azureBase) return { path, appPrefix, upstreamPrefix };
  return { path: `/v1${path.slice(azureBase.length)}`, appPrefix, upstreamPrefix, azureBase, deployment };
}

function takePrefix(path: string, known: Prefixes["apps"]): [prefix: string | undefined, rest: string] {
  const end = path.indexOf("/", 1);
  const first = path.slice(0, end);
  return end > 0 && known.has(first) ? [first, path.slice(end)] : [undefined, path];
}
