import { byId, fill } from "./dom.js";

const TOKEN = "firebreak.token";
const REFUSED = "firebreak.refused";
const FRAGMENT = "#token=";

/** Moves a token out of the address, so that a copied link or a shared screen does not give it away. */
export function takeTokenFromAddress(): boolean {
  if (!location.hash.startsWith(FRAGMENT)) return false;
  // A plus sign is part of a base64 token, and not a space.
  const fields = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"));
  sessionStorage.setItem(TOKEN, fields.get("token") ?? "");
  history.replaceState(null, "", location.pathname);
  return true;
}

export function savedToken(): string | null {
  return sessionStorage.getItem(TOKEN);
}

/** A reload leaves nothing of the session in the page. */
export function signOut(why: "asked" | "refused"): void {
  sessionStorage.removeItem(TOKEN);
  if (why === "refused") sessionStorage.setItem(REFUSED, "yes");
  location.reload();
}

export function showSignIn(problem?: string): void {
  const form = byId("sign-in");
  const input = byId<HTMLInputElement>("token");
  const refusal = sessionStorage.getItem(REFUSED)
    ? "The gateway refused that token. A printed token changes at each restart."
    : problem;
  sessionStorage.removeItem(REFUSED);
  fill(byId("refusal"), refusal);
  byId("refusal").hidden = !refusal;
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    sessionStorage.setItem(TOKEN, input.value.trim());
    location.reload();
  });
  form.hidden = false;
  input.focus();
}
