export const STYLE = `
:root { color-scheme: light dark; --page: #f7f6f3; --panel: #fff; --ink: #1d2026; --muted: #626873; --line: #e2e0da;
  --good: #17795e; --bad: #c2410c; --plain: #3b6bb5; }
@media (prefers-color-scheme: dark) {
  :root { --page: #15171b; --panel: #1e2127; --ink: #e8e8e6; --muted: #9ba1ac; --line: #333842;
    --good: #4cc9a0; --bad: #fb923c; --plain: #7fa9ec; }
}
body { max-width: 68rem; margin: 0 auto; padding: 2rem 1rem 4rem; background: var(--page); color: var(--ink);
  font: 15px/1.5 system-ui, sans-serif; font-variant-numeric: tabular-nums; overflow-wrap: break-word; }
h1 { margin: 0; font-size: 1.9rem; letter-spacing: -0.02em; }
h2 { margin: 2.2rem 0 0.4rem; font-size: 1.25rem; }
h3 { margin: 1.4rem 0 0.3rem; font-size: 1rem; }
p { margin: 0.3rem 0; }
small { display: block; font-weight: 400; }
small, .muted { color: var(--muted); }
summary { margin: 0.5rem 0; cursor: pointer; }
pre { margin: 0.4rem 0; font: 13px/1.5 ui-monospace, monospace; }
mark { background: #fde68a; color: #422006; }
table { width: 100%; border-collapse: collapse; }
th { text-align: left; font-weight: 600; }
.panel, figure, .rows li { margin: 0.6rem 0; padding: 0.8rem 1rem; overflow-x: auto; background: var(--panel);
  border: 1px solid var(--line); border-radius: 8px; }
.failures { border-left: 4px solid var(--bad); }
.cards { display: grid; grid-template-columns: repeat(auto-fill, minmax(18rem, 1fr)); gap: 0 1rem; }
figcaption { margin-bottom: 0.4rem; font-weight: 600; }
.comparison th, .comparison td { padding: 0.45rem 1.5rem 0.45rem 0; }
.comparison td { min-width: 8.5rem; }
.comparison tbody tr { border-top: 1px solid var(--line); }
.bar { display: block; width: 100%; height: 8px; margin: 3px 0; border-radius: 4px; }
.track { fill: var(--line); } .good { fill: var(--good); } .bad { fill: var(--bad); } .plain { fill: var(--plain); }
.matrix { border-collapse: separate; border-spacing: 4px; table-layout: fixed; }
.matrix th, .matrix td { padding: 0.4rem; border-radius: 6px; text-align: center; }
.matrix b { font-size: 1.3rem; }
.right { background: color-mix(in srgb, var(--good) 16%, transparent); }
.wrong { background: color-mix(in srgb, var(--bad) 16%, transparent); }
.curve text { fill: var(--muted); font-size: 10px; }
.curve polyline { fill: none; stroke: currentColor; stroke-width: 2; stroke-linejoin: round; }
.malicious { color: var(--good); } .benign { color: var(--bad); stroke-dasharray: 5 2; }
.grid { stroke: var(--line); } .marker { stroke: var(--ink); stroke-dasharray: 2 3; }
.legend { display: flex; justify-content: center; gap: 1rem; font-size: 13px; }
.result { margin-top: 1.2rem; font-size: 1.1rem; }
.figures { width: auto; min-width: min(100%, 30rem); } .figures tr + tr { border-top: 1px solid var(--line); }
.figures tr > * { padding: 0.2rem 0; } .figures tr > :not(:first-child) { padding-left: 1.1rem; text-align: right; }
.figures td { white-space: nowrap; } .figures [scope=row] { min-width: 8rem; font-weight: 400; }
.hit { background: color-mix(in srgb, var(--bad) 22%, transparent); font-weight: inherit; }
.latency th { width: 2.6rem; } .latency td:last-child { width: 5.5rem; text-align: right; }
.rows { margin: 0; padding: 0; list-style: none; }
.rows pre, .detail { max-height: 20rem; overflow-y: auto; white-space: pre-wrap; }
.tag { padding: 0 0.45rem; border: 1px solid var(--line); border-radius: 1rem; color: var(--muted); font-size: 12px; }
`;
