# Prometheus rules for PNR's workers, scraped as a job whose name starts with "pnr": one job for
# each prefix. docs/deployment.md says what to do about each alert.
groups:
  - name: pnr
    rules:
      - alert: PnrNoWorker
        # The second half remembers a job whose workers have all left service discovery.
        expr: >-
          absent(pnr_ready{job=~"pnr.*"})
          or (count by (job) (last_over_time(pnr_ready[1d])) unless count by (job) (pnr_ready))
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No worker answers, so no batch closes.

      - alert: PnrWorkerDown
        expr: up{job=~"pnr.*"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not answer."

      - alert: PnrWorkerNotReady
        expr: pnr_ready == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot work with Kafka or Redis."

      - alert: PnrWorkerStalled
        expr: time() - pnr_last_poll_timestamp_seconds > 300 and pnr_ready == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has not polled for five minutes."

      - alert: PnrModelUnavailable
        # A held topic tries again at least every five minutes.
        expr: sum by (job) (increase(pnr_model_failures_total[10m])) > 0
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: A topic's model cannot be loaded, so its batches do not close.

      - alert: PnrRecordsLost
        # A worker finds the gap as it starts, often before its first scrape, and increase()
        # cannot see what a counter held by then.
        expr: >-
          increase(pnr_lost_records_total[1h]) > 0
          or (pnr_lost_records_total > 0 unless pnr_lost_records_total offset 1h)
        labels: {severity: critical}
        annotations:
          summary: Kafka deleted documents before a worker had stored them.

      - alert: PnrSummariesStuck
        expr: max by (job) (pnr_outbox_age_seconds) > 120
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Finished summaries are not reaching Kafka.

      - alert: PnrFallingBehind
        expr: >-
          sum by (job) (pnr_lag_records) > 1000
          and sum by (job) (deriv(pnr_lag_records[10m])) >= 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Over 1,000 documents are waiting, and the backlog is not shrinking.

      - alert: PnrServerErrors
        expr: sum by (job) (increase(pnr_server_errors_total[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Calls to Kafka or Redis keep failing.

      - alert: PnrManyRejections
        expr: >-
          sum by (job) (increase(pnr_rejections_total[15m])) > 10
          unless sum by (job) (increase(pnr_rejections_total[15m]))
          < 0.05 * sum by (job) (increase(pnr_documents_total[15m]))
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: More than one record in twenty is being rejected.

      - alert: PnrArchiveFailing
        expr: sum by (job) (increase(pnr_archive_failures_total[10m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Closed batches cannot be moved to the archive, so Redis is filling.

      - alert: PnrRankingFailed
        expr: sum by (job) (increase(pnr_ranking_failures_total[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: Ranking failed, and a batch was summarised by its lead sentences.

      - alert: PnrSlowCloses
        expr: >-
          sum by (job) (rate(pnr_close_seconds_sum[30m]))
          / sum by (job) (rate(pnr_close_seconds_count[30m])) > 10
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Closing a batch takes over ten seconds on average.

      - alert: PnrCommitConflicts
        expr: sum by (job) (rate(pnr_commit_conflicts_total[5m])) > 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Workers keep redoing work because they hold the same topic.
