import { posix } from "node:path";
import picomatch from "picomatch";

const HOME = /^(?:\$HOME|\$\{HOME\}|%USERPROFILE%|\/root|(?:[a-z]:)?\/(?:home|Users)\/[^/]+)(?=\/|$)/i;
/** No file system takes a longer path, and glob matching should not have to. */
const MAX_PATH_LENGTH = 4096;

/** Forward slashes, no dot segments, and a folder in place of "everything in it". */
export function canonicalPath(text: string): string {
  const path = posix.normalize(text.replace(/^file:\/\//i, "").replaceAll("\\", "/"));
  return path.replace(/(?:\/\*{1,2}|\/)$/, "") || "/";
}

export function looksLikePath(text: string): boolean {
  return /^(?:~|\.{0,2}\/|[a-z]:\\|\.[a-z])/i.test(text) && !text.includes("\n");
}

/** A path and its shorter endings, longest first: people name `src/app.ts` where the agent writes it in full. */
export function endingsOf(path: string): string[] {
  const segments = path.split("/");
  const endings = segments.slice(-8).map((_, index, last) => last.slice(index).join("/"));
  return [...new Set([path, ...endings])].filter(Boolean);
}

/** A pattern matches at any depth unless it starts with / or ~. `folder/**` covers the folder itself. */
export function pathMatcher(patterns: readonly string[]): (path: string) => boolean {
  const globs = patterns
    .map((pattern) => (/^(?:[/~]|\*\*\/)/.test(pattern) ? pattern : `**/${pattern.replace(/^\.\//, "")}`))
    .map((glob) => (glob.length > 1 && glob.endsWith("/") ? `${glob}**` : glob))
    .flatMap((glob) => (glob.endsWith("/**") ? [glob, glob.slice(0, -3)] : glob));
  const sources = globs.map((glob) => picomatch.makeRe(glob, { dot: true }).source);
  const any = new RegExp(sources.join("|") || "(?!)", "i");
  // A pattern with brackets may be a file's very name.
  const matches = (path: string): boolean => path !== "" && (any.test(path) || globs.includes(path));
  return (path) => {
    const tail = path.slice(-MAX_PATH_LENGTH);
    // `**` does not cross "..", and a path that climbs out of the workspace may land anywhere.
    const climbed = tail.replace(/^(?:\.\.\/)+/, "/");
    const atHome = tail.replace(HOME, "~");
    return matches(climbed) || (atHome !== climbed && matches(atHome));
  };
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** The working directory is unknown, so a path stands for any that ends in it. */
export function isSameFile(a: string, b: string): boolean {
  return `/${a}`.endsWith(`/${b}`) || `/${b}`.endsWith(`/${a}`);
}
