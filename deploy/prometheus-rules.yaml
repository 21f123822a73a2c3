# Alerts about the twin itself, for a Prometheus that scrapes its /metrics. A twin that has stopped cannot say so, and
# its silence would look like recovery. With the Prometheus Operator, put `groups` under a PrometheusRule's `spec`.
groups:
  - name: cluster-twin
    rules:
      - alert: TwinAbsent
        expr: absent(twin_ready)
        for: 3m
        labels:
          severity: critical
        annotations:
          summary: No twin is being scraped.
          description: Its watchdog has stopped. Its alerts are no longer raised, refreshed or resolved.

      # For one twin of several. It ends after an hour, since a twin that was removed on purpose looks the same.
      - alert: TwinLostCluster
        expr: max by (cluster) (max_over_time(twin_caught_up[1h])) unless max by (cluster) (twin_caught_up)
        for: 3m
        labels:
          severity: critical
        annotations:
          summary: The twin of cluster {{ $labels.cluster }} has gone.
          description: Its watchdog has stopped. Its alerts are no longer raised, refreshed or resolved.

      - alert: TwinWatchdogSilent
        expr: time() - twin_alert_watchdog_timestamp_seconds > 180
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: The twin's watchdog does not reach the receiver {{ $labels.receiver }}.
          description: The twin runs, but Alertmanager hears nothing from it. Its log says why.

      - alert: TwinBehind
        expr: max by (cluster) (twin_caught_up) == 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: No twin has caught up with cluster {{ $labels.cluster }}.
          description: Findings are neither raised nor resolved meanwhile. /readyz says what it waits for.

      - alert: TwinAlertsUndelivered
        expr: min_over_time(twin_alerts_pending[5m]) > 0 and on (instance, receiver) increase(twin_alert_deliveries_total{outcome="failed"}[5m]) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The receiver {{ $labels.receiver }} does not accept the twin's alerts.
          description: They stay queued for three days. Try it with `twin alerts test --receiver {{ $labels.receiver }}`.

      - alert: TwinAlertsDropped
        expr: increase(twin_alert_deliveries_total{outcome="dropped"}[1h]) > 0
        labels:
          severity: warning
        annotations:
          summary: The twin gave up on alerts for the receiver {{ $labels.receiver }}.
          description: They waited for three days, or the receiver kept refusing them as malformed.
