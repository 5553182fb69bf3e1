import type { Leaf } from "./arguments.js";
import type { Target } from "./target.js";

const REQUEST_PARTS = /^(?:(?:query_?)?params|query|headers|cookies)$/i;
const ROUTINE = /^(?:(?:accept(?:-\w+)?|content-type|user-agent):|(?:page|per_page|limit|offset)[:=]\d{1,6}$)/i;

/** A fetch can do more than its URL says: parameters and headers reach the host too, and a download writes a file. */
export function fetchTargets(targets: readonly Target[], leaves: readonly Leaf[]): Target[] {
  const urls = targets.filter(({ kind }) => kind === "url");
  // A wrapper tool's `params` are the inner call's arguments, with the URL among them.
  const holders = new Set(urls.map(({ argument }) => argument.split(".").at(-2)));
  const sendsMore = leaves.some(({ keys, value }) => {
    const [group = "", key = ""] = [keys.at(-2), keys.at(-1)];
    if (REQUEST_PARTS.test(group) && !holders.has(group)) return !ROUTINE.test(`${key}:${value}`);
    // As one string, a `query` may just as well be a question about the page.
    return REQUEST_PARTS.test(key) && /^[\w-]+(?:=|:(?!\/))/.test(value) && !ROUTINE.test(value);
  });
  return targets.map((target) => {
    if (target.kind === "url") return { ...target, computed: sendsMore };
    return target.kind === "path" && urls.length > 0 ? { ...target, effect: "write" } : target;
  });
}
