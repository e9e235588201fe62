# A job is one deployment. Each of its nodes reports every site's gauges, and counts only its own work:
# so gauges are joined with max, and counters with sum.
groups:
  - name: headcount-nodes
    rules:
      - alert: HeadcountDown
        expr: up{job=~"headcount.*"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer, or refuses the key"

      - alert: HeadcountNotScraped
        expr: absent(up{job=~"headcount.*"})
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: No job has a name that starts with headcount

      - alert: HeadcountJournalNotWritable
        expr: headcount_journal_writable == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot store events: its database is down or full"

      - alert: HeadcountNoLeader
        expr: max by (job) (headcount_leader) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No node leads, so stays do not expire and history is not kept up

      - alert: HeadcountRequestsFailing
        expr: |
          sum by (job, instance) (rate(headcount_http_responses_total{code=~"5.."}[5m]))
            / sum by (job, instance) (rate(headcount_http_responses_total[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} fails or sheds {{ $value | humanizePercentage }} of its requests"

      - alert: HeadcountCommitsSlow
        expr: |
          histogram_quantile(0.99,
            sum by (job, instance, le) (rate(headcount_commit_duration_seconds_bucket[5m]))) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Over 1% of the commits of {{ $labels.instance }} take more than 0.5 s"

      - alert: HeadcountScriptsSlow
        expr: |
          histogram_quantile(0.99,
            sum by (job, script, le) (rate(headcount_script_duration_seconds_bucket[5m]))) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Over 1% of the calls of the Redis script {{ $labels.script }} take more than 50 ms"

      - alert: HeadcountCertificateExpiring
        expr: headcount_tls_expiry_timestamp_seconds - time() < 14 * 86400
        labels: {severity: warning}
        annotations:
          summary: "The certificate of {{ $labels.instance }} has under 14 days left"

  - name: headcount-counts
    rules:
      - alert: HeadcountCountsStale
        expr: max by (job, site) (headcount_stale) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The counts of {{ $labels.site }} are not current"

      # The two kinds that are left out have rules of their own.
      - alert: HeadcountAlertOpen
        expr: max by (job, site, kind) (headcount_alerts_open{kind!~"source_down|reconciliation_differs"}) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.site }} has {{ $value }} open of the kind {{ $labels.kind }}"

      # The server's own alert is mostly resolved before the next scrape.
      - alert: HeadcountLiveStateRepaired
        expr: sum by (job) (increase(headcount_rebuilds_total{cause="repair"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: Live state was lost or rolled back, and was rebuilt from the journal

      # The gauge keeps its value until the next run, which a site may never make.
      - alert: HeadcountReconciliationDiffers
        expr: |
          max by (job, site) (headcount_reconciliation_difference) > 0
            and time() - max by (job, site) (headcount_reconciliation_timestamp_seconds) < 86400
        labels: {severity: warning}
        annotations:
          summary: "A recount of {{ $labels.site }} differed from its live state by {{ $value }}"

  # Doors follow the day and the week, so these compare a site with its own past.
  - name: headcount-trends
    rules:
      - alert: HeadcountEventRateDropped
        expr: |
          sum by (job, site) (rate(headcount_events_total{outcome="accepted"}[30m]))
            < 0.25 * (sum by (job, site) (rate(headcount_events_total{outcome="accepted"}[30m] offset 1w)) > 0.05)
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.site }} gets under a quarter of the events that it got a week ago"

      - alert: HeadcountPeopleTrackedHigh
        expr: |
          (max by (job, site) (headcount_people_tracked) > 100)
            > 2 * max by (job, site) (max_over_time(headcount_people_tracked[1w] offset 1d))
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.site }} tracks {{ $value }} people, over twice its weekly peak: are exits lost?"

  - name: headcount-connections
    rules:
      - alert: HeadcountSourceDown
        expr: max by (job, source) (headcount_source_up) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No node reads the source {{ $labels.source }}"

      - alert: HeadcountSourceLagging
        expr: max by (job, source) (headcount_source_lag_messages) > 10000
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} messages wait for the source {{ $labels.source }}"

      - alert: HeadcountWebhooksFailing
        expr: sum by (job) (increase(headcount_webhook_deliveries_total{outcome="failed"}[15m])) > 0
        for: 20m
        labels: {severity: warning}
        annotations:
          summary: Deliveries to a webhook keep failing

      - alert: HeadcountWebhookAbandoned
        expr: sum by (job) (increase(headcount_webhook_deliveries_total{outcome="abandoned"}[1h])) > 0
        labels: {severity: critical}
        annotations:
          summary: An alert never reached its webhook
