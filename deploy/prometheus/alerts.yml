# docs/run/monitoring.md says what to do about each alert.
#
# Every web process reports the whole installation. So each rule takes the max of their series,
# which keeps one alert from firing once for each process.
groups:
  - name: agnus
    rules:
      - alert: AgnusDown
        expr: max by (job) (up{job="agnus"}) == 0 or absent(up{job="agnus"})
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No web process answers the scrape.

      - alert: AgnusSchedulerDown
        expr: max by (job) (agnus_scheduler_heartbeat_age_seconds) > 120
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: No scheduler is running, so retries and dropped jobs wait.

      - alert: AgnusReviewsWaiting
        expr: max by (job) (agnus_oldest_due_job_age_seconds{queue="reviews"}) > 300
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: A review has waited {{ $value | humanizeDuration }} for a worker.

      - alert: AgnusBackgroundJobsWaiting
        expr: max by (job, queue) (agnus_oldest_due_job_age_seconds{queue!="reviews"}) > 3600
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: A job has waited over an hour in the {{ $labels.queue }} queue.

      - alert: AgnusJobsFailed
        expr: |
          max by (job, queue) (agnus_jobs{state="failed"})
            > min by (job, queue) (min_over_time(agnus_jobs{state="failed"}[1h]))
        labels: { severity: warning }
        annotations:
          summary: A job in the {{ $labels.queue }} queue failed for good in the last hour.

      - alert: AgnusReviewsIncomplete
        expr: |
          (
            sum by (job) (max by (job, status, verdict) (increase(agnus_reviews_total{verdict="incomplete"}[30m]))) >= 3
          )
            / sum by (job) (max by (job, status, verdict) (increase(agnus_reviews_total{status!="superseded"}[30m])))
            > 0.1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value | humanizePercentage }} of reviews are incomplete or failed."

      - alert: AgnusReviewsSlow
        expr: |
          histogram_quantile(0.9,
            max by (job, le) (rate(agnus_review_duration_seconds_bucket{kind="pull_request"}[30m]))
          ) > 300
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: One review in ten takes over 5 minutes from its webhook.

      - alert: AgnusModelErrors
        expr: |
          (max by (job, endpoint, model) (increase(agnus_model_errors_total[10m])) >= 5)
            / max by (job, endpoint, model) (increase(agnus_model_calls_total[10m]))
            > 0.2
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests to {{ $labels.endpoint }} fail."

      # Set the amount to suit your budget. It is in the currency of the endpoints' prices.
      - alert: AgnusCostHigh
        expr: sum by (job) (max by (job, endpoint, model) (increase(agnus_model_cost_total[1h]))) > 50
        labels: { severity: warning }
        annotations:
          summary: Models cost {{ $value | printf "%.0f" }} in the last hour.
