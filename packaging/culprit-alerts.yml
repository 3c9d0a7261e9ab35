# Alerts on the metrics of `culprit watch --listen`. List this file under `rule_files`, and call the scrape job `culprit`.
groups:
  - name: culprit
    rules:
      - alert: CulpritWarning
        expr: culprit_finding_severity == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.rule }} on {{ $labels.instance }}"
          description: "Run `culprit HISTORY` there for the verdict, and `culprit BUNDLE` for the code."
      - alert: CulpritCritical
        expr: culprit_finding_severity == 2
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.rule }} on {{ $labels.instance }}"
          description: "Run `culprit HISTORY` there for the verdict, and `culprit BUNDLE` for the code."
      - alert: CulpritLimitWithinThreeDays
        expr: culprit_limit_forecast_seconds < 3 * 86400
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.rule }} on {{ $labels.instance }} hits its limit in {{ $value | humanizeDuration }}"
      - alert: CulpritThreadsNearLimit
        expr: culprit_threads / ignoring(setting) group_right culprit_threads_limit > 0.9
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Threads on {{ $labels.instance }} are at {{ $value | humanizePercentage }} of {{ $labels.setting }}"
      - alert: CulpritOpenFilesNearLimit
        expr: culprit_open_files / ignoring(setting) group_right culprit_open_files_limit > 0.9
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Open files on {{ $labels.instance }} are at {{ $value | humanizePercentage }} of {{ $labels.setting }}"
      - alert: CulpritHistoryNotWritten
        expr: culprit_history_written == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The watcher on {{ $labels.instance }} cannot write its history"
      - alert: CulpritCaptureFailed
        expr: increase(culprit_captures_total{outcome="failed"}[1h]) > 0
        labels: {severity: warning}
        annotations:
          summary: "A capture on {{ $labels.instance }} failed; the watcher's log says why"
      - alert: CulpritWatcherDown
        expr: up{job="culprit"} == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The watcher on {{ $labels.instance }}, or the process that it watched, has ended"
