# A ratio with nothing to divide by has no value, rather than 0.
groups:
  - name: firebreak-rates
    rules:
      - record: app_traffic:firebreak_requests:rate5m
        expr: sum by (app, traffic) (rate(firebreak_request_outcomes_total[5m]))
      - record: app_traffic:firebreak_blocked:ratio_rate5m
        expr: |
          sum by (app, traffic) (rate(firebreak_request_outcomes_total{outcome=~"blocked|redacted"}[5m]))
          / (app_traffic:firebreak_requests:rate5m > 0)
      - record: app_traffic:firebreak_would_block:ratio_rate5m
        expr: |
          sum by (app, traffic) (rate(firebreak_request_outcomes_total{outcome=~"would_block|would_redact"}[5m]))
          / (app_traffic:firebreak_requests:rate5m > 0)
      - record: app:firebreak_replay_benign:increase1h
        expr: sum by (app) (increase(firebreak_request_outcomes_total{label="benign"}[1h]))
      - record: app:firebreak_replay_false_positive:ratio_increase1h
        expr: |
          sum by (app) (increase(firebreak_request_outcomes_total{label="benign", outcome=~"blocked|redacted"}[1h]))
          / (app:firebreak_replay_benign:increase1h > 0)
      - record: app_label:firebreak_reviewed_restrictions:increase1d
        expr: |
          clamp_min(
            sum by (app, label) (increase(firebreak_feedback_total{traffic="live", decision="restricted"}[1d]))
            - sum by (app, label) (increase(firebreak_feedback_withdrawn_total{traffic="live", decision="restricted"}[1d])),
            0
          )
      - record: traffic:firebreak_added_latency_seconds:p99_rate5m
        expr: histogram_quantile(0.99, sum by (traffic, le) (rate(firebreak_added_latency_seconds_bucket[5m])))
