export const STYLE = `
:root { color-scheme: light dark; --page: #f6f4f0; --card: #fff; --well: #f7f6f3; --ink: #1f2328; --soft: #5c636d;
  --line: #dfdbd3; --accent: #b8400f; --good: #17703a; --bad: #b3261e; --warn: #845400; --info: #1b5cae;
  --mark: #ffdf80; --mono: 12.5px/1.55 ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace; }
@media (prefers-color-scheme: dark) {
  :root { --page: #131518; --card: #1c1f23; --well: #16181c; --ink: #e8e6e3; --soft: #9da3ab; --line: #33383f;
    --accent: #f5915c; --good: #62c986; --bad: #ff8a80; --warn: #e9bb55; --info: #82b6f7; --mark: #6a5000; }
}
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body { display: flex; flex-direction: column; height: 100dvh; margin: 0; background: var(--page); color: var(--ink);
  font: 13.5px/1.45 system-ui, sans-serif; }
h1, h2, h3, figure, p, pre, dl, dd, ol, ul { margin: 0; padding: 0; }
ol, ul { list-style: none; }
h1 { display: flex; gap: .45rem; align-items: center; font-size: 1.05rem; }
h2 { font-size: 1.05rem; }
h3 { color: var(--soft); font-size: .7rem; letter-spacing: .07em; text-transform: uppercase; }
code, pre { font: var(--mono); }
h2 code { font-size: 1rem; font-weight: 700; }
code { unicode-bidi: isolate; }
b code { font-weight: 700; }
pre { padding: .55rem .7rem; border: 1px solid var(--line); border-radius: 6px; background: var(--well);
  white-space: pre-wrap; overflow-wrap: anywhere; }
mark { border-radius: 3px; outline: 1px solid var(--warn); background: var(--mark); color: inherit; font-weight: 700; }
:focus-visible { outline: 2px solid var(--info); outline-offset: 1px; }
.soft { color: var(--soft); }
.bad { color: var(--bad); }
.good { color: var(--good); }
.warn { color: var(--warn); }
a { color: var(--info); }
kbd { padding: 0 .3rem; border: 1px solid var(--line); border-radius: 4px; background: var(--card); font: var(--mono); }
.unseen { margin: 0 1px; padding: 0 3px; border: 1px dashed; border-radius: 3px; color: var(--bad); font: var(--mono);
  font-size: 11px; direction: ltr; unicode-bidi: isolate; }

input, select, button { min-width: 0; padding: .3rem .65rem; border: 1px solid var(--line); border-radius: 6px;
  background: var(--card); color: inherit; font: inherit; }
button { font-weight: 600; white-space: nowrap; cursor: pointer; }
button:hover:enabled { border-color: var(--accent); }
button:disabled { opacity: .5; cursor: not-allowed; }
button.primary, button[aria-pressed=true] { border-color: transparent; background: var(--accent); color: var(--card); }
label { display: grid; gap: .1rem; min-width: 0; color: var(--soft); font-size: .75rem; }
label > * { width: 100%; height: 1.9rem; color: var(--ink); font-size: 13px; }
.row { display: flex; flex-wrap: wrap; gap: .5rem; align-items: center; }
.push { margin-left: auto; }
.stack { display: grid; grid-template-columns: minmax(0, 1fr); gap: .45rem; align-content: start; }
.stack:empty { position: absolute; }
.card { border: 1px solid var(--line); border-radius: 10px; background: var(--card); overflow-wrap: anywhere; }
.padded { gap: 1rem; padding: 1rem 1.15rem; }
.empty { padding: 2.5rem 1.5rem; color: var(--soft); text-align: center; }
.badge { padding: .05rem .45rem; border-radius: 99px; background: color-mix(in srgb, currentColor 11%, transparent);
  color: var(--soft); font-size: .72rem; font-weight: 700; white-space: nowrap; }
.badge:empty { display: none; }
.badge.bad { color: var(--bad); }
.badge.good { color: var(--good); }
.badge.warn { color: var(--warn); }
.badge.info { color: var(--info); }
dl { display: grid; grid-template-columns: fit-content(30%) minmax(0, 1fr); gap: .2rem 1rem; align-items: baseline; }
table { border-collapse: collapse; }
th, td { padding: .25rem 1rem .25rem 0; border-bottom: 1px solid var(--line); text-align: left; vertical-align: baseline; }
th, td:not(:last-child) { white-space: nowrap; }
summary { cursor: pointer; }
dt { color: var(--soft); }
dd code { white-space: pre-wrap; }
dl.arguments { padding: .55rem .7rem; border: 1px solid var(--line); border-radius: 6px; background: var(--well); }

/* No badge or alert may change where main starts: that would move the buttons of held calls. */
body > header.row { flex: none; gap: 0 1.5rem; min-height: 2.9rem; padding: 0 1rem; border-bottom: 1px solid var(--line);
  background: var(--card); white-space: nowrap; }
body > header.row, body > header .row { flex-wrap: nowrap; }
#session, #status { min-width: 0; }
#status, #operator { overflow: hidden; text-overflow: ellipsis; }
#sign-out { flex: none; }
nav .badge { line-height: 1; }
nav a { padding: .8rem .5rem .7rem; border-bottom: 2px solid transparent; color: var(--soft); font-weight: 600;
  text-decoration: none; }
nav a[aria-current=page] { border-color: var(--accent); color: var(--ink); }
#problem { position: fixed; inset: auto 0 0; z-index: 1; padding: .5rem 1rem; background: var(--bad); color: var(--card);
  font-weight: 600; }
#problem:empty { display: none; }
#blind-spots { flex: none; max-height: 30dvh; overflow: auto; }
#blind-spots .row { padding: .5rem 1rem; border-top: 2px solid var(--warn);
  background: color-mix(in srgb, var(--mark) 30%, var(--card)); }
#blind-spots p { flex: 1 1 20rem; overflow-wrap: anywhere; }
main { flex: 1; min-height: 0; padding: .8rem 1rem; overflow: auto; }
#sign-in { max-width: 26rem; margin: 14vh auto 0; }
#approvals, #policy { max-width: 60rem; margin: auto; padding-bottom: 4rem; }
#close-gaps { position: sticky; top: 0; z-index: 1; display: block; margin: 0 0 .45rem auto; }
#close-gaps:disabled { visibility: hidden; }
#held [role=timer] { width: 19ch; text-align: right; white-space: nowrap; }
.answers button { min-height: 2.5rem; }
.answers [role=status] { width: 100%; height: 1.6em; overflow: auto; }
.wait { min-height: 1.45em; }
.reply { margin-bottom: .6rem; padding-left: .6rem; border-left: 3px solid var(--line); }
.reply > p { overflow-wrap: anywhere; }
.reply:not(:has(article:not(.gap))) > p { visibility: hidden; }
.card.gap { border-style: dashed; background: none; }
.gap > * { visibility: hidden; }
dialog { width: 40rem; color: inherit; }
dialog:not([open]) { display: none; }
dialog::backdrop { background: #0009; }

#overview { max-width: 76rem; margin: auto; padding-bottom: 3rem; }
#overview, #figures, #groups { gap: .8rem; }
#period { align-items: end; }
.tiles, .rankings { display: grid; grid-template-columns: repeat(4, minmax(0, 1fr)); gap: .8rem; }
.tile { padding: .7rem 1.15rem; color: var(--soft); text-decoration: none; }
.tile b { display: block; color: var(--ink); font-size: 1.6rem; font-variant-numeric: tabular-nums; }
.tile:hover { border-color: var(--accent); }
.bars { display: flex; gap: 2px; height: 5.5rem; border-bottom: 1px solid var(--line); }
.bars > * { display: flex; flex: 1; flex-direction: column-reverse; }
.bars a:hover { background: var(--well); }
.bars i { min-height: 2px; }
i.calls { background: var(--soft); }
i.blocked { background: var(--bad); }
i.wouldBlock { background: var(--info); }
i.held { background: var(--warn); }
.key i { display: inline-block; width: .6rem; height: .6rem; margin-right: .3rem; border-radius: 2px; }
.ticks { display: flex; justify-content: space-between; margin-top: -.7rem; font-size: .75rem; }
.ranking.padded, #groups .padded { gap: .5rem; }
.ranking a { display: flex; gap: .6rem; justify-content: space-between; padding: .25rem 0; text-decoration: none; }
.ranking b { flex: none; }
.thread li { padding: .3rem .5rem; border-left: 2px solid var(--line); }
.thread li[aria-current=true] { border-color: var(--accent); background: var(--well); }
#extras { grid-column: 1 / -1; font-size: .75rem; }
.chip { max-width: 100%; padding: .15rem .6rem; overflow: hidden; border-radius: 99px; font-weight: 400; text-overflow: ellipsis; }
#chips { min-width: 0; }

#decisions { display: grid; grid-template: auto minmax(0, 1fr) / minmax(0, 1fr) minmax(0, 1fr); gap: .8rem;
  height: 100%; }
#filters { display: grid; grid-column: 1 / -1; grid-template-columns: 2fr repeat(7, 1fr) auto; gap: .5rem;
  align-items: end; }
#scroller, #detail { overflow: auto; overflow-anchor: none; }
#older { display: block; margin: .7rem auto; }
#rows button { display: grid; grid-template-columns: 7rem minmax(0, 1fr) auto; gap: .05rem .6rem; width: 100%;
  padding: .45rem .8rem; border: 0; border-bottom: 1px solid var(--line); border-radius: 0; font-weight: 400;
  text-align: left; outline-offset: -2px; }
#rows button > * { overflow: hidden; text-overflow: ellipsis; }
#rows button > :nth-child(3n) { text-align: right; }
#rows button:hover { background: var(--well); }
#rows button[aria-current=true] { box-shadow: inset 3px 0 var(--accent);
  background: color-mix(in srgb, var(--accent) 8%, transparent); }
#rows button > .badge { grid-column: 2 / -1; justify-self: start; max-width: 100%; }
#rows b { margin-right: .5rem; }
time, [role=timer] { font-variant-numeric: tabular-nums; }
@media (max-width: 56rem) {
  #decisions { grid-template: none / minmax(0, 1fr); height: auto; }
  #filters { grid-template-columns: repeat(3, 1fr); }
  #scroller { max-height: 40vh; }
  #status, #keys, #store:not(:empty) + #operator { display: none; }
  #session { flex: 1 1 0; justify-content: end; }
  .tiles { grid-template-columns: repeat(2, minmax(0, 1fr)); }
  .rankings { grid-template-columns: minmax(0, 1fr); }
  .wait { min-height: 4.35em; }
  #overview button, .marks button, .ranking a, summary { min-height: 2.5rem; align-content: center; }
  nav a { padding-inline: .3rem; }
  body > header.row { flex-wrap: wrap; gap: 0 .3rem; padding: .4rem .6rem 0; }
  #rows button { grid-template-columns: 6.4rem minmax(0, 1fr); }
  #rows button > :nth-child(3) { grid-area: 2 / 1; text-align: left; }
  #rows button > :nth-child(5) { grid-area: 2 / 2; }
  #rows button > :nth-child(6) { text-align: left; }
  #tabs { order: 1; gap: 0; justify-content: space-between; width: 100%; overflow-x: auto; }
}
`;
