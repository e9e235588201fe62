# promtool test rules alerts_test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a node is down after two minutes, and another program's job is no concern
    interval: 1m
    input_series:
      - series: up{job="headcount", instance="a"}
        values: 1 0x5 1
      - series: up{job="headcount", instance="b"}
        values: 1x7
      - series: up{job="other", instance="c"}
        values: 0x7
    alert_rule_test:
      - {alertname: HeadcountDown, eval_time: 2m, exp_alerts: []}
      - alertname: HeadcountDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, job: headcount, instance: a}
            exp_annotations: {summary: "a does not answer, or refuses the key"}
      - {alertname: HeadcountDown, eval_time: 7m, exp_alerts: []}

  - name: a job that goes missing is noticed
    interval: 1m
    input_series:
      - series: up{job="headcount", instance="a"}
        values: 1x9 stale
    alert_rule_test:
      - {alertname: HeadcountNotScraped, eval_time: 9m, exp_alerts: []}
      - alertname: HeadcountNotScraped
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "No job has a name that starts with headcount"}

  - name: only the node that cannot write is named
    interval: 1m
    input_series:
      - series: headcount_journal_writable{job="headcount", instance="a"}
        values: 1 0x2 1
      - series: headcount_journal_writable{job="headcount", instance="b"}
        values: 1x4
    alert_rule_test:
      - {alertname: HeadcountJournalNotWritable, eval_time: 1m, exp_alerts: []}
      - alertname: HeadcountJournalNotWritable
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, job: headcount, instance: a}
            exp_annotations: {summary: "a cannot store events: its database is down or full"}
      - {alertname: HeadcountJournalNotWritable, eval_time: 4m, exp_alerts: []}

  - name: one leader is enough
    interval: 1m
    input_series:
      - series: headcount_leader{job="headcount", instance="a"}
        values: 1x9 0x9
      - series: headcount_leader{job="headcount", instance="b"}
        values: 0x19
    alert_rule_test:
      - {alertname: HeadcountNoLeader, eval_time: 9m, exp_alerts: []}
      - alertname: HeadcountNoLeader
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, job: headcount}
            exp_annotations: {summary: "No node leads, so stays do not expire and history is not kept up"}

  - name: the server's failures count, and the clients' do not
    interval: 1m
    input_series:
      - series: headcount_http_responses_total{job="headcount", instance="a", code="200"}
        values: 0+90x20
      - series: headcount_http_responses_total{job="headcount", instance="a", code="503"}
        values: 0+10x20
      - series: headcount_http_responses_total{job="headcount", instance="b", code="401"}
        values: 0+99x20
      - series: headcount_http_responses_total{job="headcount", instance="b", code="503"}
        values: 0+1x20
    alert_rule_test:
      - {alertname: HeadcountRequestsFailing, eval_time: 9m, exp_alerts: []}
      - alertname: HeadcountRequestsFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, job: headcount, instance: a}
            exp_annotations: {summary: "a fails or sheds 10% of its requests"}

  - name: a fast node does not hide a slow one
    interval: 1m
    input_series:
      - series: headcount_commit_duration_seconds_bucket{job="headcount", instance="a", le="0.5"}
        values: 0+90x20
      - series: headcount_commit_duration_seconds_bucket{job="headcount", instance="a", le="1"}
        values: 0+100x20
      - series: headcount_commit_duration_seconds_bucket{job="headcount", instance="a", le="+Inf"}
        values: 0+100x20
      - series: headcount_commit_duration_seconds_bucket{job="headcount", instance="b", le="0.5"}
        values: 0+9990x20
      - series: headcount_commit_duration_seconds_bucket{job="headcount", instance="b", le="1"}
        values: 0+10000x20
      - series: headcount_commit_duration_seconds_bucket{job="headcount", instance="b", le="+Inf"}
        values: 0+10000x20
    alert_rule_test:
      - {alertname: HeadcountCommitsSlow, eval_time: 9m, exp_alerts: []}
      - alertname: HeadcountCommitsSlow
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, job: headcount, instance: a}
            exp_annotations: {summary: "Over 1% of the commits of a take more than 0.5 s"}

  - name: a slow script is named once for all nodes
    interval: 1m
    input_series:
      - series: headcount_script_duration_seconds_bucket{job="headcount", instance="a", script="commit", le="0.05"}
        values: 0+90x20
      - series: headcount_script_duration_seconds_bucket{job="headcount", instance="a", script="commit", le="0.1"}
        values: 0+100x20
      - series: headcount_script_duration_seconds_bucket{job="headcount", instance="a", script="commit", le="+Inf"}
        values: 0+100x20
      - series: headcount_script_duration_seconds_bucket{job="headcount", instance="b", script="commit", le="0.05"}
        values: 0+90x20
      - series: headcount_script_duration_seconds_bucket{job="headcount", instance="b", script="commit", le="0.1"}
        values: 0+100x20
      - series: headcount_script_duration_seconds_bucket{job="headcount", instance="b", script="commit", le="+Inf"}
        values: 0+100x20
      - series: headcount_script_duration_seconds_bucket{job="headcount", instance="a", script="read", le="0.05"}
        values: 0+100x20
      - series: headcount_script_duration_seconds_bucket{job="headcount", instance="a", script="read", le="0.1"}
        values: 0+100x20
      - series: headcount_script_duration_seconds_bucket{job="headcount", instance="a", script="read", le="+Inf"}
        values: 0+100x20
    alert_rule_test:
      - {alertname: HeadcountScriptsSlow, eval_time: 9m, exp_alerts: []}
      - alertname: HeadcountScriptsSlow
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, job: headcount, script: commit}
            exp_annotations: {summary: "Over 1% of the calls of the Redis script commit take more than 50 ms"}

  - name: a certificate is named from 14 days before its end, until it is renewed
    interval: 1m
    input_series:
      - series: headcount_tls_expiry_timestamp_seconds{job="headcount", instance="a"}
        values: 1209900x9 7776000
    alert_rule_test:
      - {alertname: HeadcountCertificateExpiring, eval_time: 4m, exp_alerts: []}
      - alertname: HeadcountCertificateExpiring
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, job: headcount, instance: a}
            exp_annotations: {summary: "The certificate of a has under 14 days left"}
      - {alertname: HeadcountCertificateExpiring, eval_time: 10m, exp_alerts: []}

  - name: a site that is stale on two nodes is one alert, and a moment of it is none
    interval: 1m
    input_series:
      - series: headcount_stale{job="headcount", instance="a", site="school"}
        values: 1x9
      - series: headcount_stale{job="headcount", instance="b", site="school"}
        values: 1x9
      - series: headcount_stale{job="headcount", instance="a", site="shop"}
        values: 0 1 1 0 0 1 1 0 0 1
    alert_rule_test:
      - {alertname: HeadcountCountsStale, eval_time: 4m, exp_alerts: []}
      - alertname: HeadcountCountsStale
        eval_time: 9m
        exp_alerts:
          - exp_labels: {severity: critical, job: headcount, site: school}
            exp_annotations: {summary: "The counts of school are not current"}

  - name: open alerts are not added up across nodes
    interval: 1m
    input_series:
      - series: headcount_alerts_open{job="headcount", instance="a", site="school", kind="over_capacity"}
        values: 0 2 0
      - series: headcount_alerts_open{job="headcount", instance="b", site="school", kind="over_capacity"}
        values: 0 2 0
      - series: headcount_alerts_open{job="headcount", instance="a", site="school", kind="source_down"}
        values: 1x2
    alert_rule_test:
      - {alertname: HeadcountAlertOpen, eval_time: 0m, exp_alerts: []}
      - alertname: HeadcountAlertOpen
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: warning, job: headcount, site: school, kind: over_capacity}
            exp_annotations: {summary: "school has 2 open of the kind over_capacity"}
      - {alertname: HeadcountAlertOpen, eval_time: 2m, exp_alerts: []}

  - name: a repair is told for a while, and other rebuilds are not
    interval: 1m
    input_series:
      - series: headcount_rebuilds_total{job="headcount", instance="a", cause="repair"}
        values: 0x5 1x25
      - series: headcount_rebuilds_total{job="headcount", instance="a", cause="change"}
        values: 0+1x30
    alert_rule_test:
      - {alertname: HeadcountLiveStateRepaired, eval_time: 5m, exp_alerts: []}
      - alertname: HeadcountLiveStateRepaired
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning, job: headcount}
            exp_annotations: {summary: "Live state was lost or rolled back, and was rebuilt from the journal"}
      - {alertname: HeadcountLiveStateRepaired, eval_time: 25m, exp_alerts: []}

  - name: a source is down when no node reads it
    interval: 1m
    input_series:
      - series: headcount_source_up{job="headcount", instance="a", source="doors"}
        values: 0x19
      - series: headcount_source_up{job="headcount", instance="b", source="doors"}
        values: 1x9 0x9
    alert_rule_test:
      - {alertname: HeadcountSourceDown, eval_time: 9m, exp_alerts: []}
      - alertname: HeadcountSourceDown
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, job: headcount, source: doors}
            exp_annotations: {summary: "No node reads the source doors"}

  - name: a backlog that two nodes see counts once
    interval: 1m
    input_series:
      - series: headcount_source_lag_messages{job="headcount", instance="a", source="doors"}
        values: 6000x14 20000x14
      - series: headcount_source_lag_messages{job="headcount", instance="b", source="doors"}
        values: 6000x14 20000x14
    alert_rule_test:
      - {alertname: HeadcountSourceLagging, eval_time: 14m, exp_alerts: []}
      - alertname: HeadcountSourceLagging
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning, job: headcount, source: doors}
            exp_annotations: {summary: "20000 messages wait for the source doors"}

  - name: one failed delivery passes, and a run of them does not
    interval: 1m
    input_series:
      - series: headcount_webhook_deliveries_total{job="headcount", instance="a", outcome="failed"}
        values: 0 1x38 2+1x30
      - series: headcount_webhook_deliveries_total{job="headcount", instance="a", outcome="delivered"}
        values: 0+1x70
    alert_rule_test:
      - {alertname: HeadcountWebhooksFailing, eval_time: 10m, exp_alerts: []}
      - {alertname: HeadcountWebhooksFailing, eval_time: 30m, exp_alerts: []}
      - alertname: HeadcountWebhooksFailing
        eval_time: 65m
        exp_alerts:
          - exp_labels: {severity: warning, job: headcount}
            exp_annotations: {summary: "Deliveries to a webhook keep failing"}

  - name: one abandoned delivery is told for an hour
    interval: 1m
    input_series:
      - series: headcount_webhook_deliveries_total{job="headcount", instance="a", outcome="abandoned"}
        values: 0x5 1x70
    alert_rule_test:
      - {alertname: HeadcountWebhookAbandoned, eval_time: 5m, exp_alerts: []}
      - alertname: HeadcountWebhookAbandoned
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical, job: headcount}
            exp_annotations: {summary: "An alert never reached its webhook"}
      - {alertname: HeadcountWebhookAbandoned, eval_time: 70m, exp_alerts: []}
