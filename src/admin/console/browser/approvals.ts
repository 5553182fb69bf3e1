import type { Api } from "./api.js";
import { type ApprovalCard, approvalCard } from "./approval-card.js";
import { byId, fill } from "./dom.js";

const LINGER_MS = 5000;

/** Gives the function that refreshes the held calls and their count. */
export function approvalsView(api: Api): () => Promise<void> {
  const list = byId("held");
  const { title } = document;
  const shown = new Map<string, { readonly card: ApprovalCard; readonly seenAt: number }>();
  setInterval(() => {
    for (const { card } of shown.values()) card.tick();
  }, 1000);

  function closeAllBut(pending: ReadonlySet<string>): void {
    for (const [id, { card, seenAt }] of shown) {
      if (pending.has(id)) continue;
      card.close();
      // Removing a card would slide another call's Approve button under the pointer.
      if (list.matches(":hover") || Date.now() - seenAt < LINGER_MS) continue;
      card.element.remove();
      shown.delete(id);
    }
  }

  return async () => {
    const { approvals } = await api.approvals();
    for (const approval of approvals) {
      const card = shown.get(approval.id)?.card ?? approvalCard(api, approval);
      if (!card.element.isConnected) list.append(card.element);
      shown.set(approval.id, { card, seenAt: Date.now() });
    }
    closeAllBut(new Set(approvals.map(({ id }) => id)));
    byId("none-held").hidden = shown.size > 0;
    const count = approvals.length > 0 ? String(approvals.length) : "";
    if (byId("waiting").textContent !== count) fill(byId("waiting"), count);
    document.title = count ? `(${count}) ${title}` : title;
  };
}
