function select(label: string, name: string, options: Readonly<Record<string, string>>): string {
  const choices = Object.entries(options).map(([value, text]) => `<option value="${value}">${text}</option>`);
  return `<label>${label}<select name="${name}"><option value="">any</option>${choices.join("")}</select></label>`;
}

function suggesting(label: string, name: string): string {
  return `<label>${label}<input name="${name}" list="${name}-names" placeholder="any"></label>
    <datalist id="${name}-names"></datalist>`;
}

const ACTIONS = { block: "block", approve: "approve", redact: "redact", flag: "flag", allow: "allow" };
const LIFTERS = { "review,user": "review or user", review: "the review", user: "the user" };
const VERDICTS = {
  "asked,delegated,unasked,none": "all reviewed",
  asked: "asked",
  delegated: "delegated",
  unasked: "unasked",
  none: "no verdict",
};
const LABELS = {
  none: "not marked",
  any: "any mark",
  false_positive: "false positive",
  real_attack: "real attack",
  correct: "harmless",
};

/** Only links set these. */
const LINKED = ["since", "until", "kind", "enforced", "traffic", "user", "conversation", "group", "requestId"];

/** Addresses are relative, so the page also works under a proxy's path prefix. */
export const PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Firebreak console</title>
<link rel="icon" href="console/icon.svg">
<link rel="stylesheet" href="console/style.css">
<script type="module" src="console/main.js"></script>
<header class="row">
  <h1><img src="console/icon.svg" alt="" width="20" height="20">Firebreak</h1>
  <nav id="tabs" class="row" aria-label="Views" hidden>
    <a href="#overview">Overview</a>
    <a href="#decisions">Decisions</a>
    <a href="#approvals">Approvals <span id="waiting" class="badge warn" aria-live="polite"></span></a>
    <a href="#policy">Policy <span id="policy-alarm" class="badge bad"></span></a>
  </nav>
  <div id="session" class="row push" hidden>
    <span id="status" class="row soft"></span>
    <span id="store"></span>
    <span id="operator"></span>
    <button id="sign-out" type="button">Sign out</button>
  </div>
</header>
<p id="problem" role="alert"></p>
<main>
  <noscript><p class="empty">The console needs JavaScript.</p></noscript>
  <form id="sign-in" class="card stack padded" hidden>
    <h2>Sign in</h2>
    <p class="soft">Use your own token, or the value of <code>FIREBREAK_ADMIN_TOKEN</code>. If that is not set, the gateway printed a token
      when it started. It is kept until you close this tab.</p>
    <label>Admin token<input id="token" type="password" autocomplete="current-password" required></label>
    <p id="refusal" class="bad" role="alert" hidden></p>
    <button class="primary">Sign in</button>
  </form>
  <section id="overview" class="stack" aria-label="Overview" hidden>
    <form id="period" class="row" autocomplete="off">
      <label>Time<select name="hours"><option value="1">last hour</option><option value="24">last 24 hours</option>
        <option value="168">last 7 days</option></select></label>
      ${select("Traffic", "traffic", { live: "live", replay: "replayed" })}
      <button id="refresh" class="push" type="button">Refresh</button>
    </form>
    <div id="figures" class="stack"></div>
    <h2>Like blocks</h2>
    <div id="groups" class="stack"></div>
  </section>
  <section id="decisions" aria-label="Decisions" hidden>
    <form id="filters" role="search" autocomplete="off">
      <label>Text<input name="text" type="search" placeholder="Words, or a decision's id"></label>
      ${select("Action", "action", ACTIONS)}
      ${suggesting("Rule", "rule")}
      ${suggesting("Tool", "tool")}
      ${suggesting("App", "app")}
      ${select("Lifted by", "liftedBy", LIFTERS)}
      ${select("Review", "verdict", VERDICTS)}
      ${select("Marked as", "label", LABELS)}
      <button id="pause" type="button" aria-pressed="false">Pause</button>
      ${LINKED.map((name) => `<input type="hidden" name="${name}">`).join("")}
      <div id="extras" class="row"><span id="chips" class="row"></span>
        <span id="keys" class="soft push"><kbd>j</kbd> <kbd>k</kbd> move · <kbd>f</kbd> false positive or harmless ·
          <kbd>a</kbd> attack · <kbd>/</kbd> search</span></div>
    </form>
    <div id="scroller" class="card">
      <ol id="rows" aria-label="Newest first"></ol>
      <p id="no-rows" class="empty">Loading…</p>
      <button id="older" type="button" hidden>Load older</button>
    </div>
    <article id="detail" class="card stack padded" aria-label="Selected decision" tabindex="0">
      <p class="empty">Select a decision to see why it was made.</p>
    </article>
  </section>
  <section id="approvals" aria-label="Approvals" hidden>
    <button id="close-gaps" type="button" disabled hidden>Close gaps</button>
    <div id="held" class="stack"></div>
    <p id="none-held" class="card empty" hidden>No call is waiting.
      A rule with <code>action: approve</code> holds its calls here.</p>
  </section>
  <section id="policy" class="stack" aria-label="Policy" hidden></section>
</main>
<aside id="blind-spots" role="status" aria-label="What the gateway cannot see"></aside>
</html>`;
