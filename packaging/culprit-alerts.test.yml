# promtool test rules culprit-alerts.test.yml
rule_files: [culprit-alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'culprit_finding_severity{instance="sick", rule="thread-leak"}', values: 0x9 1x50}
      - {series: 'culprit_finding_severity{instance="sick", rule="gc-thrash"}', values: 0x9 2x50}
      - {series: 'culprit_limit_forecast_seconds{instance="sick", rule="thread-leak"}', values: 2592000x9 172800x50}
      - {series: 'culprit_threads{instance="sick"}', values: 100x9 950x50}
      - {series: 'culprit_threads_limit{instance="sick", setting="pids.max"}', values: 1000x60}
      - {series: 'culprit_open_files{instance="sick"}', values: 100x9 1000x50}
      - {series: 'culprit_open_files_limit{instance="sick", setting="ulimit -n"}', values: 1000x60}
      - {series: 'culprit_history_written{instance="sick"}', values: 1x9 0x50}
      - {series: 'culprit_captures_total{instance="sick", outcome="failed"}', values: 0x9 1x50}
      - {series: 'up{instance="sick", job="culprit"}', values: 1x9 0x50}
      # Short spells and distant limits.
      - {series: 'culprit_finding_severity{instance="well", rule="thread-leak"}', values: 0x25 1x8 0x30}
      - {series: 'culprit_limit_forecast_seconds{instance="well", rule="thread-leak"}', values: 2592000x60}
      - {series: 'culprit_threads{instance="well"}', values: 100x27 950x3 100x30}
      - {series: 'culprit_threads_limit{instance="well", setting="pids.max"}', values: 1000x60}
      - {series: 'culprit_captures_total{instance="well", outcome="saved"}', values: 0+1x60}
      - {series: 'up{instance="well", job="culprit"}', values: 1x27 0x3 1x30}
    promql_expr_test:
      - {expr: 'ALERTS', eval_time: 9m, exp_samples: []}
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="CulpritWarning", instance="sick"}', value: 1}
          - {labels: '{alertname="CulpritCritical", instance="sick"}', value: 1}
          - {labels: '{alertname="CulpritLimitWithinThreeDays", instance="sick"}', value: 1}
          - {labels: '{alertname="CulpritThreadsNearLimit", instance="sick"}', value: 1}
          - {labels: '{alertname="CulpritOpenFilesNearLimit", instance="sick"}', value: 1}
          - {labels: '{alertname="CulpritHistoryNotWritten", instance="sick"}', value: 1}
          - {labels: '{alertname="CulpritCaptureFailed", instance="sick"}', value: 1}
          - {labels: '{alertname="CulpritWatcherDown", instance="sick"}', value: 1}
    alert_rule_test:
      - alertname: CulpritThreadsNearLimit
        eval_time: 30m
        exp_alerts:
          - exp_labels: {instance: sick, setting: pids.max, severity: critical}
            exp_annotations: {summary: Threads on sick are at 95% of pids.max}
