groups:
  - name: firebreak-alerts
    rules:
      - alert: FirebreakDown
        expr: up{job=~".*firebreak.*"} == 0 or absent(up{job=~".*firebreak.*"})
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: A gateway does not answer scrapes, or there is none to scrape.

      # Over 5% of at least 30 requests, and three times the share of the six hours that ended half an hour ago.
      - alert: FirebreakBlockRateJump
        expr: |
          app_traffic:firebreak_blocked:ratio_rate5m{traffic="live"} > 0.05
          and app_traffic:firebreak_requests:rate5m > 0.1
          unless app_traffic:firebreak_blocked:ratio_rate5m
            <= 3 * avg_over_time(app_traffic:firebreak_blocked:ratio_rate5m[6h] offset 30m)
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.app }} has far more blocks than usual. Look for an attack or a change of policy."

      - alert: FirebreakReplayFalsePositives
        expr: app:firebreak_replay_false_positive:ratio_increase1h > 0.05 and app:firebreak_replay_benign:increase1h >= 50
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.app }} blocks over 5% of the requests that replay labels benign."

      - alert: FirebreakReviewedFalsePositives
        expr: |
          sum by (app) (app_label:firebreak_reviewed_restrictions:increase1d{label="false_positive"})
          / (sum by (app) (app_label:firebreak_reviewed_restrictions:increase1d) >= 10) > 0.5
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Operators marked most of the restrictions that they reviewed for {{ $labels.app }} as false positives."

      - alert: FirebreakActsByText
        expr: sum by (app) (increase(firebreak_request_sight_total{traffic="live", sight="acts_by_text"}[1d])) > 0
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.app }} has the model act by text. The gateway cannot see those actions, so no rule can block them."
          description: Switch the app to the API's tool calling if it has that. Otherwise have a person confirm its edits and commands, or run it in a sandbox.

      # An agent also sends requests without tools, for a title or a summary, so one request with tools clears it.
      - alert: FirebreakNoToolsSeen
        expr: |
          sum by (app) (increase(firebreak_request_sight_total{traffic="live", sight="no_tools"}[1d])) >= 10
          unless sum by (app) (increase(firebreak_request_sight_total{traffic="live", sight!="no_tools"}[1d])) > 0
        for: 15m
        labels: { severity: info }
        annotations:
          summary: "The gateway has seen no tool, call or result from {{ $labels.app }} in a day, so it has judged none of its actions."
          description: If the app only chats, silence this alert for it. If it acts on the model's answers, switch it to the API's tool calling, or check those actions in the app.

      - alert: FirebreakPolicyDrift
        expr: count by (namespace, job, app) (count by (namespace, job, app, hash) (firebreak_policy_info)) > 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Replicas judge {{ $labels.app }} by different policies."

      - alert: FirebreakPolicyReloadFailed
        expr: firebreak_policy_last_reload_successful < 1
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: The policy's files do not load. The last good policy is in force, and a restart would fail.

      - alert: FirebreakStoreErrors
        expr: sum by (instance) (rate(firebreak_errors_total{code="store_unavailable"}[5m])) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: The store does not answer.

      - alert: FirebreakStoreEvicts
        expr: sum by (job, kind) (increase(firebreak_store_evictions_total[30m])) > 0
        labels: { severity: warning }
        annotations:
          summary: "The store is full, and gives up {{ $labels.kind }} early. Raise --max-history-mb, --max-store-mb or Redis's maxmemory."

      - alert: FirebreakDiskFull
        expr: firebreak_store_disk_full > 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: The store's disk takes no writes. New records would be lost at a restart, and no call can be approved.

      - alert: FirebreakSentinelErrors
        expr: sum by (instance, reason) (rate(firebreak_sentinel_failures_total[5m])) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Scans give no verdict: {{ $labels.reason }}."

      # A client that left and a conversation with too many objections say nothing about the reviewer.
      - alert: FirebreakReviewsWithoutVerdict
        expr: |
          sum by (app) (increase(firebreak_reviews_total{traffic="live", outcome=~"unqualified|refused|timeout|unreadable|failed"}[1h]))
          / (sum by (app) (increase(firebreak_reviews_total{traffic="live", outcome!~"aborted|objections"}[1h])) >= 10) > 0.5
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Most reviews for {{ $labels.app }} get no verdict, so they lift no block and stop no call. Check review.model and review.timeout."

      # Other 4xx answers are the client's own faults.
      - alert: FirebreakUpstreamErrors
        expr: |
          sum by (job) (rate(firebreak_upstream_errors_total{reason!="http_4xx"}[5m]))
          / sum by (job) (rate(firebreak_requests_total{route!="health"}[5m])) > 0.05
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Over 5% of requests fail at the upstream.

      - alert: FirebreakAddedLatency
        expr: traffic:firebreak_added_latency_seconds:p99_rate5m{traffic="live"} > 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The gateway adds over a second to 1% of requests.
