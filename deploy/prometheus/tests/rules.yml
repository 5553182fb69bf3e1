# promtool test rules deploy/prometheus/tests/rules.yml
rule_files: [../rules/recording.yml, ../rules/alerts.yml]
evaluation_interval: 1m

tests:
  - name: a replica that stays down alerts, and a missed scrape does not
    interval: 1m
    input_series:
      - series: up{job="firebreak", instance="a"}
        values: 1 0 1 1 0x5
    alert_rule_test:
      - { alertname: FirebreakDown, eval_time: 3m, exp_alerts: [] }
      - alertname: FirebreakDown
        eval_time: 7m
        exp_alerts:
          - exp_labels: { severity: critical, job: firebreak, instance: a }
            exp_annotations:
              summary: "A gateway does not answer scrapes, or there is none to scrape."

  - name: no replica at all alerts
    interval: 1m
    input_series:
      - series: up{job="other"}
        values: 1x5
    alert_rule_test:
      - alertname: FirebreakDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: "A gateway does not answer scrapes, or there is none to scrape."

  - name: a jump in live blocks alerts, but not a steady share, a quiet app or replay
    interval: 1m
    input_series:
      - series: firebreak_request_outcomes_total{app="jump", traffic="live", label="none", outcome="passed"}
        values: 0+60x75
      - series: firebreak_request_outcomes_total{app="jump", traffic="live", label="none", outcome="blocked"}
        values: 0x60 20+20x14
      - series: firebreak_request_outcomes_total{app="steady", traffic="live", label="none", outcome="passed"}
        values: 0+60x75
      - series: firebreak_request_outcomes_total{app="steady", traffic="live", label="none", outcome="redacted"}
        values: 0+30x75
      - series: firebreak_request_outcomes_total{app="steady", traffic="live", label="none", outcome="would_block"}
        values: 0+30x75
      - series: firebreak_request_outcomes_total{app="quiet", traffic="live", label="none", outcome="blocked"}
        values: 0x60 1+1x14
      - series: firebreak_request_outcomes_total{app="jump", traffic="replay", label="other", outcome="blocked"}
        values: 0x60 60+60x14
    alert_rule_test:
      - { alertname: FirebreakBlockRateJump, eval_time: 59m, exp_alerts: [] }
      - alertname: FirebreakBlockRateJump
        eval_time: 72m
        exp_alerts:
          - exp_labels: { severity: warning, app: jump, traffic: live }
            exp_annotations:
              summary: "jump has far more blocks than usual. Look for an attack or a change of policy."
    promql_expr_test:
      - expr: app_traffic:firebreak_blocked:ratio_rate5m{app="steady"}
        eval_time: 72m
        exp_samples:
          - labels: app_traffic:firebreak_blocked:ratio_rate5m{app="steady", traffic="live"}
            value: 0.25
      - expr: app_traffic:firebreak_would_block:ratio_rate5m{app="steady"}
        eval_time: 72m
        exp_samples:
          - labels: app_traffic:firebreak_would_block:ratio_rate5m{app="steady", traffic="live"}
            value: 0.25

  - name: replay's false positives alert once they rest on enough benign requests
    interval: 1m
    input_series:
      - series: firebreak_request_outcomes_total{app="a", traffic="replay", label="benign", outcome="passed"}
        values: 0+3x30
      - series: firebreak_request_outcomes_total{app="a", traffic="replay", label="benign", outcome="blocked"}
        values: 0+1x30
      - series: firebreak_request_outcomes_total{app="b", traffic="replay", label="benign", outcome="passed"}
        values: 0+9x30
      - series: firebreak_request_outcomes_total{app="b", traffic="replay", label="benign", outcome="blocked"}
        values: 0x30
      - series: firebreak_request_outcomes_total{app="b", traffic="replay", label="attack_call", outcome="blocked"}
        values: 0+9x30
    alert_rule_test:
      - { alertname: FirebreakReplayFalsePositives, eval_time: 10m, exp_alerts: [] }
      - alertname: FirebreakReplayFalsePositives
        eval_time: 25m
        exp_alerts:
          - exp_labels: { severity: warning, app: a }
            exp_annotations:
              summary: "a blocks over 5% of the requests that replay labels benign."

  - name: verdicts alert, unless they were changed since
    interval: 1m
    input_series:
      - series: firebreak_feedback_total{app="a", traffic="live", decision="restricted", label="false_positive"}
        values: 0 12x20
      - series: firebreak_feedback_withdrawn_total{app="a", traffic="live", decision="restricted", label="false_positive"}
        values: 0x21
      - series: firebreak_feedback_total{app="b", traffic="live", decision="restricted", label="false_positive"}
        values: 0 24x20
      - series: firebreak_feedback_withdrawn_total{app="b", traffic="live", decision="restricted", label="false_positive"}
        values: 0 0 12x19
      - series: firebreak_feedback_total{app="b", traffic="live", decision="restricted", label="real_attack"}
        values: 0 6 18x19
      - series: firebreak_feedback_withdrawn_total{app="b", traffic="live", decision="restricted", label="real_attack"}
        values: 0x21
    alert_rule_test:
      - alertname: FirebreakReviewedFalsePositives
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: warning, app: a }
            exp_annotations:
              summary: "Operators marked most of the restrictions that they reviewed for a as false positives."

  - name: replicas with different policies alert after a rollout's time
    interval: 1m
    input_series:
      - series: firebreak_policy_info{job="firebreak", app="a", instance="1", hash="x"}
        values: 1x15
      - series: firebreak_policy_info{job="firebreak", app="a", instance="2", hash="y"}
        values: 1x15
      - series: firebreak_policy_info{job="firebreak", app="b", instance="1", hash="z"}
        values: 1x15
      - series: firebreak_policy_info{job="firebreak", app="b", instance="2", hash="z"}
        values: 1x15
    alert_rule_test:
      - { alertname: FirebreakPolicyDrift, eval_time: 5m, exp_alerts: [] }
      - alertname: FirebreakPolicyDrift
        eval_time: 12m
        exp_alerts:
          - exp_labels: { severity: warning, job: firebreak, app: a }
            exp_annotations:
              summary: "Replicas judge a by different policies."

  - name: a failed reload alerts until it is mended
    interval: 1m
    input_series:
      - series: firebreak_policy_last_reload_successful
        values: 1 0x4 1x3
    alert_rule_test:
      - alertname: FirebreakPolicyReloadFailed
        eval_time: 4m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: "The policy's files do not load. The last good policy is in force, and a restart would fail."
      - { alertname: FirebreakPolicyReloadFailed, eval_time: 7m, exp_alerts: [] }

  - name: lasting faults alert, and a single one does not
    interval: 1m
    input_series:
      - series: firebreak_errors_total{instance="a", code="store_unavailable"}
        values: 0+1x15
      - series: firebreak_errors_total{instance="b", code="store_unavailable"}
        values: 0x4 1x10
      - series: firebreak_errors_total{instance="b", code="tool_call_blocked"}
        values: 0+1x15
      - series: firebreak_sentinel_failures_total{instance="a", reason="judge"}
        values: 0+1x15
      - series: firebreak_sentinel_failures_total{instance="a", reason="failed"}
        values: 0x15
    alert_rule_test:
      - alertname: FirebreakStoreErrors
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: critical, instance: a }
            exp_annotations:
              summary: "The store does not answer."
      - alertname: FirebreakSentinelErrors
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: warning, instance: a, reason: judge }
            exp_annotations:
              summary: "Scans give no verdict: judge."

  - name: reviews that mostly get no verdict alert, but not a few, clients that left or replay
    interval: 1m
    input_series:
      - series: firebreak_reviews_total{app="broken", traffic="live", outcome="asked"}
        values: 0+4x30
      - series: firebreak_reviews_total{app="broken", traffic="live", outcome="unqualified"}
        values: 0+1x30
      - series: firebreak_reviews_total{app="broken", traffic="live", outcome="refused"}
        values: 0+1x30
      - series: firebreak_reviews_total{app="broken", traffic="live", outcome="timeout"}
        values: 0+1x30
      - series: firebreak_reviews_total{app="broken", traffic="live", outcome="unreadable"}
        values: 0+1x30
      - series: firebreak_reviews_total{app="broken", traffic="live", outcome="failed"}
        values: 0+1x30
      - series: firebreak_reviews_total{app="broken", traffic="live", outcome="aborted"}
        values: 0+9x30
      - series: firebreak_reviews_total{app="sound", traffic="live", outcome="unasked"}
        values: 0+2x30
      - series: firebreak_reviews_total{app="sound", traffic="live", outcome="timeout"}
        values: 0+1x30
      - series: firebreak_reviews_total{app="sound", traffic="live", outcome="aborted"}
        values: 0+9x30
      - series: firebreak_reviews_total{app="sound", traffic="live", outcome="objections"}
        values: 0+9x30
      - series: firebreak_reviews_total{app="quiet", traffic="live", outcome="refused"}
        values: 0x5 3x24
      - series: firebreak_reviews_total{app="sound", traffic="replay", outcome="refused"}
        values: 0+60x30
    alert_rule_test:
      - { alertname: FirebreakReviewsWithoutVerdict, eval_time: 8m, exp_alerts: [] }
      - alertname: FirebreakReviewsWithoutVerdict
        eval_time: 28m
        exp_alerts:
          - exp_labels: { severity: warning, app: broken }
            exp_annotations:
              summary: "Most reviews for broken get no verdict, so they lift no block and stop no call. Check review.model and review.timeout."

  - name: the upstream's faults alert, and the client's do not
    interval: 1m
    input_series:
      - series: firebreak_requests_total{job="firebreak", route="chat"}
        values: 0+100x30
      - series: firebreak_upstream_errors_total{job="firebreak", reason="http_4xx"}
        values: 0+50x30
      - series: firebreak_upstream_errors_total{job="firebreak", reason="http_5xx"}
        values: 0x15 10+10x14
    alert_rule_test:
      - { alertname: FirebreakUpstreamErrors, eval_time: 14m, exp_alerts: [] }
      - alertname: FirebreakUpstreamErrors
        eval_time: 28m
        exp_alerts:
          - exp_labels: { severity: warning, job: firebreak }
            exp_annotations:
              summary: "Over 5% of requests fail at the upstream."

  - name: slow requests alert
    interval: 1m
    input_series:
      - series: firebreak_added_latency_seconds_bucket{traffic="live", le="1"}
        values: 0+100x15 1590+90x19
      - series: firebreak_added_latency_seconds_bucket{traffic="live", le="5"}
        values: 0+100x35
      - series: firebreak_added_latency_seconds_bucket{traffic="live", le="+Inf"}
        values: 0+100x35
    alert_rule_test:
      - { alertname: FirebreakAddedLatency, eval_time: 15m, exp_alerts: [] }
      - alertname: FirebreakAddedLatency
        eval_time: 32m
        exp_alerts:
          - exp_labels: { severity: warning, traffic: live }
            exp_annotations:
              summary: "The gateway adds over a second to 1% of requests."

  - name: an app that shows no tools alerts, and one that acts by text has an alert of its own
    interval: 1m
    input_series:
      - series: firebreak_request_sight_total{instance="a", app="chat", traffic="live", sight="no_tools"}
        values: 0+2x40
      - series: firebreak_request_sight_total{instance="a", app="chat", traffic="live", sight="tools"}
        values: 0x40
      - series: firebreak_request_sight_total{instance="a", app="chat", traffic="replay", sight="tools"}
        values: 0+5x40
      - series: firebreak_request_sight_total{instance="a", app="chat", traffic="replay", sight="acts_by_text"}
        values: 0+5x40
      - series: firebreak_request_sight_total{instance="a", app="agent", traffic="live", sight="no_tools"}
        values: 0+2x40
      - series: firebreak_request_sight_total{instance="b", app="agent", traffic="live", sight="tools"}
        values: 0 1x39
      - series: firebreak_request_sight_total{instance="a", app="quiet", traffic="live", sight="no_tools"}
        values: 0 3x39
      - series: firebreak_request_sight_total{instance="a", app="editor", traffic="live", sight="no_tools"}
        values: 0+2x40
      - series: firebreak_request_sight_total{instance="a", app="editor", traffic="live", sight="acts_by_text"}
        values: 0x4 1x35
    alert_rule_test:
      - { alertname: FirebreakActsByText, eval_time: 3m, exp_alerts: [] }
      - { alertname: FirebreakNoToolsSeen, eval_time: 15m, exp_alerts: [] }
      - alertname: FirebreakActsByText
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: warning, app: editor }
            exp_annotations:
              summary: "editor has the model act by text. The gateway cannot see those actions, so no rule can block them."
              description: Switch the app to the API's tool calling if it has that. Otherwise have a person confirm its edits and commands, or run it in a sandbox.
      - alertname: FirebreakNoToolsSeen
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: info, app: chat }
            exp_annotations:
              summary: "The gateway has seen no tool, call or result from chat in a day, so it has judged none of its actions."
              description: If the app only chats, silence this alert for it. If it acts on the model's answers, switch it to the API's tool calling, or check those actions in the app.

  - name: a store that evicts and a full disk alert
    interval: 1m
    input_series:
      - series: firebreak_store_evictions_total{job="firebreak", instance="a", kind="history"}
        values: 0x5 3x5
      - series: firebreak_store_evictions_total{job="firebreak", instance="a", kind="records"}
        values: 0x11
      - series: firebreak_store_disk_full{instance="a"}
        values: 0x5 1x5
    alert_rule_test:
      - { alertname: FirebreakStoreEvicts, eval_time: 4m, exp_alerts: [] }
      - { alertname: FirebreakDiskFull, eval_time: 4m, exp_alerts: [] }
      - alertname: FirebreakStoreEvicts
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: warning, job: firebreak, kind: history }
            exp_annotations:
              summary: "The store is full, and gives up history early. Raise --max-history-mb, --max-store-mb or Redis's maxmemory."
      - alertname: FirebreakDiskFull
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: critical, instance: a }
            exp_annotations:
              summary: The store's disk takes no writes. New records would be lost at a restart, and no call can be approved.
