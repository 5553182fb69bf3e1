import { writeFileSync } from "node:fs";
import { lookUpPages } from "./docs/pages.js";

for (const [path, text] of lookUpPages()) writeFileSync(path, text);
