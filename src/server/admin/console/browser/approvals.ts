import type { Api, Approval } from "./api.js";
import { type ApprovalCard, approvalCard } from "./approval-card.js";
import { byId, fill, h } from "./dom.js";

const LINGER_MS = 5000;

/** Gives the function that refreshes the held calls and their count. */
export function approvalsView(api: Api): () => Promise<void> {
  const list = byId("held");
  const closeGapsButton = byId<HTMLButtonElement>("close-gaps");
  const { title } = document;
  const shown = new Map<string, { readonly card: ApprovalCard; readonly seenAt: number }>();
  const replies = new Map<string, HTMLElement>();
  setInterval(() => {
    for (const { card } of shown.values()) card.tick();
  }, 1000);

  closeGapsButton.addEventListener("click", closeGaps);

  function closeGaps(): void {
    for (const [id, { card }] of shown) {
      if (!card.element.classList.contains("gap")) continue;
      card.element.remove();
      shown.delete(id);
    }
    for (const [id, reply] of replies) {
      if (reply.querySelector("article")) continue;
      reply.remove();
      replies.delete(id);
    }
    closeGapsButton.disabled = true;
  }

  /** The calls of one reply stand together, since they pass together or not at all. */
  function place({ requestId, user }: Approval, card: HTMLElement): void {
    const reply =
      replies.get(requestId) ?? list.appendChild(h("section", { class: "stack reply" }, h("p", { class: "soft" })));
    replies.set(requestId, reply);
    reply.append(card);
    const count = reply.children.length - 1;
    const words =
      count > 1 ? `${count} calls of one reply. Each needs an approval, or none is delivered.` : "One call.";
    fill(reply.children[0] as Element, words, user && ` For ${user}.`);
  }

  function closeAllBut(pending: ReadonlySet<string>): void {
    for (const [id, { card, seenAt }] of shown) {
      if (pending.has(id)) continue;
      card.close();
      if (Date.now() - seenAt < LINGER_MS) continue;
      card.element.classList.add("gap");
      closeGapsButton.disabled = false;
    }
    // Closing a gap slides other calls' buttons along, and nothing tells where a finger is about to land.
    if (pending.size === 0 || document.hidden || byId("approvals").hidden) closeGaps();
  }

  return async () => {
    const { approvals } = await api.approvals();
    for (const approval of approvals) {
      const card = shown.get(approval.id)?.card ?? approvalCard(api, approval);
      if (!card.element.isConnected) place(approval, card.element);
      card.show(approval.waiting);
      shown.set(approval.id, { card, seenAt: Date.now() });
    }
    closeAllBut(new Set(approvals.map(({ id }) => id)));
    byId("none-held").hidden = shown.size > 0;
    closeGapsButton.hidden = shown.size === 0;
    const count = approvals.length > 0 ? String(approvals.length) : "";
    if (byId("waiting").textContent !== count) fill(byId("waiting"), count);
    document.title = count ? `(${count}) ${title}` : title;
  };
}
