import { protectsNothing } from "../policy/policy.js";
import { PREFIX } from "./routes.js";
import { type App, DEFAULT_NAME, type Dialect, PROVIDERS, type UpstreamSettings } from "./routing/settings.js";
import type { Gateway } from "./server.js";

const EXPORTS: Readonly<Record<Dialect, (base: string) => string>> = {
  openai: (base) => `  export OPENAI_BASE_URL=${base}${PREFIX}`,
  // Anthropic's clients add /v1 themselves.
  anthropic: (base) => `  export ANTHROPIC_BASE_URL=${base}`,
};

/** What a person reads when the gateway has started. It holds no key. */
export function banner(
  gateway: Gateway,
  upstreams: readonly UpstreamSettings[],
  apps: readonly App[],
  { store, record }: { readonly store: string; readonly record?: string },
): string {
  const { origin } = new URL(gateway.url);
  return [
    "Firebreak is running.",
    ...apps.map(policyLine),
    ...apps.flatMap(reviewLine),
    ...upstreams.map(({ name, url }) => `  upstream  ${label(name)}${url.href}`),
    `  store     ${store}`,
    `  console   ${gateway.adminUrl}/`,
    `  metrics   ${gateway.adminUrl}/metrics`,
    ...(record ? [`  record    ${record} (holds the content of prompts, tool results and replies)`] : []),
    "",
    ...apps.flatMap((app) => [
      `Point ${app.name === DEFAULT_NAME ? "your app" : app.name} at it${app.keys ? ", with its client key" : ""}:`,
      "",
      ...baseUrls(origin, app, upstreams),
      "",
    ]),
  ].join("\n");
}

/** Follows the banner when the operator has set no token. One that the operator set is never shown. */
export function tokenNote(token: string): string {
  return `The console and the admin API need this token, made for this run:\n\n  export FIREBREAK_ADMIN_TOKEN=${token}\n`;
}

function label(name: string): string {
  return name === DEFAULT_NAME ? "" : `${name}: `;
}

function policyLine(app: App): string {
  const policy = app.policy();
  const monitors = policy.mode === "monitor" ? " (monitor mode: nothing is blocked)" : "";
  const warning = ' (WARNING: NO PROTECTION. It has no rule and no other defence. Add "extends: balanced".)';
  return `  policy    ${label(app.name)}${policy.name}${protectsNothing(policy) ? warning : monitors}`;
}

/** It spends the app's tokens, so the operator hears of it. */
function reviewLine(app: App): string[] {
  const { review, rules } = app.policy();
  if (review.mode === "off" || !rules.some(({ liftedBy }) => liftedBy.includes("review"))) return [];
  const model = review.model ?? "the request's own model";
  return [`  review    ${label(app.name)}${model} is asked about doubtful calls, on the app's key (review.mode)`];
}

function baseUrls(origin: string, app: App, upstreams: readonly UpstreamSettings[]): Set<string> {
  const lines = upstreams
    .filter(({ name }) => app.upstreams?.includes(name) ?? true)
    .flatMap(({ kind, prefix = "" }) =>
      PROVIDERS[kind].dialects.map((dialect) => EXPORTS[dialect](origin + (app.prefix ?? "") + prefix)),
    );
  return new Set(lines);
}
