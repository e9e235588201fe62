# promtool test rules trends_test.yml
# The rules that look back a day or a week, evaluated in longer steps.
rule_files: [alerts.yml]
evaluation_interval: 10m

tests:
  - name: a difference is told once, for a day
    interval: 10m
    input_series:
      - series: headcount_reconciliation_difference{job="headcount", instance="a", site="school"}
        values: 3x150
      - series: headcount_reconciliation_timestamp_seconds{job="headcount", instance="a", site="school"}
        values: 0x150
      - series: headcount_reconciliation_difference{job="headcount", instance="b", site="school"}
        values: 3x150
      - series: headcount_reconciliation_timestamp_seconds{job="headcount", instance="b", site="school"}
        values: 0x150
      - series: headcount_reconciliation_difference{job="headcount", instance="a", site="shop"}
        values: 0x150
      - series: headcount_reconciliation_timestamp_seconds{job="headcount", instance="a", site="shop"}
        values: 0x150
    alert_rule_test:
      - alertname: HeadcountReconciliationDiffers
        eval_time: 23h
        exp_alerts:
          - exp_labels: {severity: warning, job: headcount, site: school}
            exp_annotations: {summary: "A recount of school differed from its live state by 3"}
      - {alertname: HeadcountReconciliationDiffers, eval_time: 25h, exp_alerts: []}

  - name: a fall in events is told, but not traffic that moves to another node, nor a site that was quiet anyway
    interval: 10m
    input_series:
      - series: headcount_events_total{job="headcount", instance="a", site="school", outcome="accepted"}
        values: 0+600x1020 612060+60x20
      - series: headcount_events_total{job="headcount", instance="a", site="shop", outcome="accepted"}
        values: 0+600x1020 612000x20
      - series: headcount_events_total{job="headcount", instance="b", site="shop", outcome="accepted"}
        values: 0x1020 600+600x20
      - series: headcount_events_total{job="headcount", instance="a", site="shed", outcome="accepted"}
        values: 0+6x1020 6120x20
    alert_rule_test:
      - {alertname: HeadcountEventRateDropped, eval_time: 7d2h, exp_alerts: []}
      - alertname: HeadcountEventRateDropped
        eval_time: 7d4h
        exp_alerts:
          - exp_labels: {severity: warning, job: headcount, site: school}
            exp_annotations: {summary: "school gets under a quarter of the events that it got a week ago"}

  - name: twice a site's own peak is told, but not at a small site
    interval: 10m
    input_series:
      - series: headcount_people_tracked{job="headcount", instance="a", site="school"}
        values: 400x150 700x10 900x10
      - series: headcount_people_tracked{job="headcount", instance="b", site="school"}
        values: 400x150 700x10 900x10
      - series: headcount_people_tracked{job="headcount", instance="a", site="shed"}
        values: 5x150 50x21
    alert_rule_test:
      - {alertname: HeadcountPeopleTrackedHigh, eval_time: 26h30m, exp_alerts: []}
      - alertname: HeadcountPeopleTrackedHigh
        eval_time: 28h
        exp_alerts:
          - exp_labels: {severity: warning, job: headcount, site: school}
            exp_annotations: {summary: "school tracks 900 people, over twice its weekly peak: are exits lost?"}
