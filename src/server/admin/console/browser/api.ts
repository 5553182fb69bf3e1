import type {
  ApiError,
  ApprovalList,
  ApprovalRequest,
  BlindSpotList,
  DecisionDetail,
  DecisionPage,
  ExportedTest,
  FeedbackReply,
  FeedbackRequest,
  GroupList,
  GroupMarked,
  Overview,
  PolicyReport,
  Role,
  Status,
  Thread,
} from "../../api/types.js";
import type { Query } from "./address.js";

export type Approval = ApprovalList["approvals"][number];

export interface Api {
  status(): Promise<Status>;
  /** The attributes of a button that needs this role, as of the last `status`. */
  only(role: Role): Record<string, string>;
  overview(query: Query): Promise<Overview>;
  groups(query: Query): Promise<GroupList>;
  markGroup(id: string, mark: Query): Promise<GroupMarked>;
  thread(id: string): Promise<Thread>;
  approval(id: string): Promise<Approval>;
  blindSpots(): Promise<BlindSpotList>;
  policy(): Promise<PolicyReport>;
  decisions(query: Query): Promise<DecisionPage>;
  decision(id: string): Promise<DecisionDetail>;
  mark(id: string, feedback: FeedbackRequest): Promise<FeedbackReply>;
  exportTest(id: string): Promise<ExportedTest>;
  approvals(): Promise<ApprovalList>;
  answer(id: string, answer: ApprovalRequest): Promise<Approval>;
}

const TIMEOUT_MS = 10_000;
const RANKS: Readonly<Record<Role, number>> = { view: 0, review: 1, approve: 2 };

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The documented admin API. A failure is thrown with a message for the operator. Behind a proxy it needs no token. */
export function createApi(token: string | null, onRefused: () => void): Api {
  let own: Role = "view";

  async function request<Reply>(path: string, body?: object): Promise<Reply> {
    const response = await fetch(`api/${path}`, {
      method: body ? "POST" : "GET",
      headers: { ...(token && { authorization: `Bearer ${token}` }), "content-type": "application/json" },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    }).catch(() => {
      throw new Error("The gateway does not answer.");
    });
    if (response.ok) return response.json();
    if (response.status === 401) onRefused();
    const failure: Partial<ApiError> | undefined = await response.json().catch(() => undefined);
    throw new Error(failure?.error?.message ?? `The gateway answered with status ${response.status}.`);
  }

  return {
    async status() {
      const status = await request<Status>("status");
      own = status.operator.role;
      return status;
    },
    only: (role): Record<string, string> =>
      RANKS[own] < RANKS[role] ? { disabled: "", title: `This needs the role ${role}` } : {},
    overview: (query) => request(`overview?${new URLSearchParams(query)}`),
    groups: (query) => request(`groups?${new URLSearchParams(query)}`),
    markGroup: (id, mark) => request(`groups/${encodeURIComponent(id)}/feedback`, mark),
    thread: (id) => request(`decisions/${encodeURIComponent(id)}/conversation`),
    approval: (id) => request(`approvals/${encodeURIComponent(id)}`),
    blindSpots: () => request("blind-spots"),
    policy: () => request("policy"),
    decisions: (query) => request(`decisions?${new URLSearchParams(query)}`),
    decision: (id) => request(`decisions/${encodeURIComponent(id)}`),
    mark: (id, feedback) => request(`decisions/${encodeURIComponent(id)}/feedback`, feedback),
    exportTest: (id) => request(`decisions/${encodeURIComponent(id)}/test`),
    approvals: () => request("approvals"),
    answer: (id, answer) => request(`approvals/${encodeURIComponent(id)}`, answer),
  };
}
