import { isIP } from "node:net";

/**
 * Browsers name the page's origin on every POST and WebSocket; other clients name none. A page counts as our own only
 * under an address or `localhost`, since anyone can point a DNS name of theirs at this server (DNS rebinding).
 */
export function mayDrive(origin: string | undefined, host: string | undefined, allowed: readonly string[]): boolean {
  if (origin === undefined || allowed.includes(origin)) return true;
  const page = URL.parse(origin);
  if (!page || page.host !== host) return false;
  return page.hostname === "localhost" || page.hostname.startsWith("[") || isIP(page.hostname) !== 0;
}
