import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { buildDashboards } from "./dashboards/index.js";

const root = new URL("..", import.meta.url);
const dashboards = buildDashboards();
for (const [path, dashboard] of Object.entries(dashboards)) {
  writeFileSync(new URL(path, root), JSON.stringify(dashboard, null, 2));
}
execFileSync("npx", ["biome", "format", "--write", ...Object.keys(dashboards)], { cwd: root, stdio: "inherit" });
