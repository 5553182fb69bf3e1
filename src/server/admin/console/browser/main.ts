import { address, VIEWS } from "./address.js";
import { type Api, createApi, messageOf } from "./api.js";
import { approvalsView } from "./approvals.js";
import { blindSpotsView } from "./blind-spots.js";
import { decisionsView } from "./decisions.js";
import { byId, fill } from "./dom.js";
import { overviewView } from "./overview.js";
import { badge, duration } from "./parts.js";
import { policyView } from "./policy.js";
import { savedToken, showSignIn, signOut, takeTokenFromAddress } from "./session.js";

const REFRESH_MS = 2000;
/** `fetch` would throw on anything else, which would look like an outage. */
const SENDABLE = /^[ -~]+$/;

function showView(): void {
  const current = address().view;
  if (byId(current).hidden) byId(current).parentElement?.scrollTo(0, 0);
  for (const view of VIEWS) byId(view).hidden = view !== current;
  for (const link of byId("tabs").querySelectorAll("a")) link.ariaCurrent = link.hash === `#${current}` ? "page" : null;
}

/** Gives the function that refreshes the header's line about what the gateway keeps. */
function statusView(api: Api): () => Promise<void> {
  return async () => {
    const { keepMs, excerpts, excerptKeepMs, dropped, operator, store } = await api.status();
    const content = excerpts === "none" ? "no excerpts" : `${excerpts} excerpts for ${duration(excerptKeepMs)}`;
    fill(
      byId("status"),
      dropped > 0 && badge(`${dropped} not stored`, "warn"),
      `Keeps decisions for ${duration(keepMs)}, ${content}`,
    );
    fill(
      byId("store"),
      store.full ? badge("disk full", "bad") : store.kind === "memory" && badge("lost at a restart", "warn"),
    );
    fill(byId("operator"), `${operator.name} (${operator.role})`);
    byId("sign-out").hidden = operator.via === "proxy";
  };
}

function showProblem(error?: unknown): void {
  const text = error === undefined ? "" : `${messageOf(error)} What you see may be out of date. Retrying.`;
  // A screen reader announces every change of an alert.
  if (byId("problem").textContent !== text) fill(byId("problem"), text);
}

/** Browsers slow a hidden tab's timers, so coming back to the tab refreshes it at once. */
function nextRefresh(): Promise<unknown> {
  return new Promise((resolve) => {
    setTimeout(resolve, REFRESH_MS);
    document.onvisibilitychange = resolve;
  });
}

async function run(token: string | null): Promise<void> {
  let isRefused = false;
  const api = createApi(token, () => {
    isRefused = true;
    // Without a token, only a proxy could have let the page in.
    if (token !== null || !byId("tabs").hidden) signOut("refused");
  });
  const status = statusView(api);
  for (;;) {
    const failure = await status().catch((error: unknown) => error);
    if (!failure) break;
    if (token === null) return showSignIn(isRefused ? undefined : messageOf(failure));
    showProblem(failure);
    await nextRefresh();
  }
  const views = [
    status,
    overviewView(api, showProblem),
    decisionsView(api, showProblem),
    approvalsView(api),
    policyView(api),
    blindSpotsView(api),
  ];
  byId("sign-out").addEventListener("click", () => signOut("asked"));
  byId("tabs").hidden = false;
  byId("session").hidden = false;
  addEventListener("hashchange", showView);
  showView();
  for (;;) {
    const results = await Promise.allSettled(views.map((refresh) => refresh()));
    showProblem(results.find((result) => result.status === "rejected")?.reason);
    await nextRefresh();
  }
}

takeTokenFromAddress();
addEventListener("hashchange", () => takeTokenFromAddress() && location.reload());
const token = savedToken();
if (token === null || SENDABLE.test(token)) void run(token);
else signOut("refused");
