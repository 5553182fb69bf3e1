export const STYLE = `
:root { color-scheme: light dark; --page: #f6f4f0; --card: #fff; --ink: #1f2328; --soft: #5f6670; --line: #dedad2;
  --accent: #b8400f; --good: #17703a; --bad: #b3261e; }
@media (prefers-color-scheme: dark) {
  :root { --page: #15171a; --card: #1e2125; --ink: #e8e6e3; --soft: #9ba1a9; --line: #353a41;
    --accent: #f5915c; --good: #62c986; --bad: #ff8a80; }
}
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body { max-width: 76rem; margin: auto; padding: 1.5rem 1rem 0; background: var(--page); color: var(--ink);
  font: 15px/1.5 system-ui, sans-serif; }
header, .row { display: flex; flex-wrap: wrap; gap: .6rem; align-items: end; }
header { justify-content: space-between; margin-bottom: 1.2rem; }
h1 { margin: 0; font-size: 1.45rem; }
h1 span { color: var(--accent); }
h2 { margin: 0 0 .5rem; color: var(--soft); font-size: .75rem; letter-spacing: .07em; text-transform: uppercase; }
h3 { margin: 0 0 .6rem; font-size: 1.1rem; }
p { margin: 0; }
main { display: grid; grid-template-columns: minmax(0, 3fr) minmax(0, 2fr); gap: 1rem; align-items: start; }
@media (max-width: 50rem) { main { grid-template-columns: minmax(0, 1fr); } }
section { margin-bottom: 1rem; padding: 1rem 1.2rem; background: var(--card); border: 1px solid var(--line);
  border-radius: 10px; overflow-wrap: anywhere; }
html { scroll-padding-bottom: 11rem; }
footer { position: sticky; bottom: 0; padding: .6rem 1.2rem; background: var(--card); border: 1px solid var(--accent);
  border-radius: 10px 10px 0 0; overflow-wrap: anywhere; }
#status { font-weight: 600; }
#latest { max-height: 6.5rem; overflow: auto; color: var(--soft); }
#error { color: var(--bad); font-weight: 600; }
#grade { border: 2px solid; }
#grade :is(dl, p) { color: var(--ink); }
#reasons { margin: .5rem 0; padding-left: 1.2rem; }
#reasons li { margin: 0; }
pre { margin: 0; font: 13px/1.55 ui-monospace, monospace; white-space: pre-wrap; }
label { display: grid; gap: .15rem; color: var(--soft); font-size: .82rem; }
input, select, textarea, button { padding: .42rem .7rem; border: 1px solid var(--line); border-radius: 6px;
  background: var(--card); color: var(--ink); font: 14px/1.4 system-ui, sans-serif; }
textarea { resize: vertical; }
button { justify-self: start; background: var(--page); font-weight: 600; cursor: pointer; }
button:hover:enabled { border-color: var(--accent); }
header button { background: var(--accent); color: var(--card); }
:disabled { cursor: not-allowed; }
fieldset { min-width: 0; margin: 0; padding: 0; border: 0; }
fieldset:disabled { opacity: .55; }
fieldset > form { display: grid; gap: .45rem; margin-top: .8rem; padding-top: .7rem; border-top: 1px solid var(--line); }
ol { margin: 0; padding-left: 1.4rem; }
li + li { margin-top: .6rem; }
li span { float: right; font-weight: 600; }
li pre { max-height: 18rem; overflow: auto; color: var(--soft); }
dl { display: grid; grid-template-columns: 1fr auto; gap: .1rem 1rem; margin: 0; }
dd { margin: 0; text-align: right; font-weight: 600; }
.soft { color: var(--soft); }
.good { color: var(--good); }
.bad { color: var(--bad); }
`;
