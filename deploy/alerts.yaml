# Prometheus rules. They take the processes of one store to be one job, whose name begins with "tagtide".
groups:
  - name: tagtide
    rules:
      - alert: TagtideDown
        expr: up{job=~"tagtide.*"} == 0 or absent(up{job=~"tagtide.*"})
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: A tagtide process does not answer, or there is none.

      - alert: TagtideStoreUnreachable
        expr: tagtide_store_up == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: The store is out of reach. Ingestion waits, and goes on when it is back.

      - alert: TagtideHeldUp
        expr: tagtide_held_up == 1
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Ingestion waits for the store, its disk or the sink. /readyz gives the cause.

      - alert: TagtideNoPosts
        expr: sum by (job) (rate(tagtide_posts_total[10m])) == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: No post has come in. The source is down or silent.

      - alert: TagtideFallingBehind
        expr: >-
          sum by (job) (tagtide_lag_messages) > 100000
          and sum by (job) (deriv(tagtide_lag_messages[10m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The backlog grows. Posts are lost if the topic's retention overtakes it.

      - alert: TagtideGap
        expr: max by (job) (tagtide_store_gaps) > max by (job) (tagtide_store_gaps offset 15m)
        labels: { severity: critical }
        annotations:
          summary: A stretch of the stream was missed. The table `gaps` gives its position and size.

      - alert: TagtideManyRejected
        expr: >-
          sum by (job) (rate(tagtide_rejected_total[10m]))
          > 0.05 * sum by (job) (rate(tagtide_posts_total[10m]))
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: More than one record is rejected for every 20 posts. `tagtide rejected` says why.

      - alert: TagtideOutputStuck
        expr: max by (job) (tagtide_store_outbox_messages) > 50000
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Enriched records pile up. At 200,000, ingestion waits for the sink.

      - alert: TagtideRefreshFailing
        expr: increase(tagtide_refresh_failures_total[15m]) > 2
        labels: { severity: warning }
        annotations:
          summary: Refreshes fail. The last good model stays in force.

      - alert: TagtideModelStale
        expr: >-
          max by (job) (tagtide_model_batches_behind) > 0
          unless min by (job) (tagtide_model_age_seconds) < 900
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: There are posts that the model has not read, and no version has come for 15 minutes.
