# For `promtool test rules`. Each case lists every alert that fires, so none may fire by mistake.
rule_files: [../../deploy/alerts.yml]
tests:
  - name: a healthy worker that is working off a backlog
    interval: 1m
    input_series:
      - {series: 'pnr_ready{job="pnr", instance="a"}', values: 1x60}
      - {series: 'up{job="pnr", instance="a"}', values: 1x60}
      - {series: 'pnr_last_poll_timestamp_seconds{job="pnr", instance="a"}', values: 0+60x60}
      - {series: 'pnr_lag_records{job="pnr", instance="a"}', values: 90000-1000x60}
      - {series: 'pnr_documents_total{job="pnr", instance="a"}', values: 0+1000x60}
      - {series: 'pnr_rejections_total{job="pnr", instance="a"}', values: 0+2x60}
      - {series: 'pnr_lost_records_total{job="pnr", instance="a"}', values: 0x60}
      - {series: 'pnr_outbox_age_seconds{job="pnr", instance="a"}', values: 1x60}
      - {series: 'pnr_close_seconds_sum{job="pnr", instance="a"}', values: 0+1x60}
      - {series: 'pnr_close_seconds_count{job="pnr", instance="a"}', values: 0+5x60}
      - {series: 'pnr_server_errors_total{job="pnr", instance="a"}', values: 0x30 3x30}
      - {series: 'pnr_commit_conflicts_total{job="pnr", instance="a"}', values: 0+1x60}
    promql_expr_test:
      - expr: &firing count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples: []

  - name: the only worker never answered
    interval: 1m
    input_series:
      - {series: 'up{job="pnr", instance="a"}', values: 0x60}
    promql_expr_test:
      - expr: *firing
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="PnrNoWorker"}', value: 1}
          - {labels: '{alertname="PnrWorkerDown"}', value: 1}

  - name: the workers of a second prefix are gone
    interval: 1m
    input_series:
      - {series: 'pnr_ready{job="pnr", instance="a"}', values: 1x60}
      - {series: 'pnr_ready{job="pnr-2", instance="b"}', values: 1 1 stale}
    promql_expr_test:
      - expr: *firing
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="PnrNoWorker"}', value: 1}

  - name: waiting for a server is not a stall
    interval: 1m
    input_series:
      - {series: 'pnr_ready{job="pnr", instance="a"}', values: 0x60}
      - {series: 'pnr_last_poll_timestamp_seconds{job="pnr", instance="a"}', values: 0x60}
      - {series: 'pnr_server_errors_total{job="pnr", instance="a"}', values: 0+2x60}
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="PnrWorkerNotReady"}', value: 1}
          - {labels: '{alertname="PnrServerErrors"}', value: 1}

  - name: a stalled worker
    interval: 1m
    input_series:
      - {series: 'pnr_ready{job="pnr", instance="a"}', values: 1x60}
      - {series: 'pnr_last_poll_timestamp_seconds{job="pnr", instance="a"}', values: 0x60}
      - {series: 'pnr_lag_records{job="pnr", instance="a"}', values: 5000x60}
      - {series: 'pnr_outbox_age_seconds{job="pnr", instance="a"}', values: 0+60x60}
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="PnrWorkerStalled"}', value: 1}
          - {labels: '{alertname="PnrFallingBehind"}', value: 1}
          - {labels: '{alertname="PnrSummariesStuck"}', value: 1}

  - name: records lost before the first scrape
    interval: 1m
    input_series:
      - {series: 'pnr_ready{job="pnr", instance="a"}', values: 1x60}
      - {series: 'pnr_lost_records_total{job="pnr", instance="a"}', values: 40x60}
    promql_expr_test:
      - expr: *firing
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="PnrRecordsLost"}', value: 1}

  - name: records lost long ago
    interval: 1m
    input_series:
      - {series: 'pnr_ready{job="pnr", instance="a"}', values: 1x90}
      - {series: 'pnr_lost_records_total{job="pnr", instance="a"}', values: 40x90}
    promql_expr_test:
      - expr: *firing
        eval_time: 80m
        exp_samples: []

  - name: every record is rejected
    interval: 1m
    input_series:
      - {series: 'pnr_ready{job="pnr", instance="a"}', values: 1x60}
      - {series: 'pnr_rejections_total{job="pnr", instance="a"}', values: 0+5x60}
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="PnrManyRejections"}', value: 1}

  - name: trouble with closes
    interval: 1m
    input_series:
      - {series: 'pnr_ready{job="pnr", instance="a"}', values: 1x60}
      - {series: 'pnr_ranking_failures_total{job="pnr", instance="a"}', values: 0 0 1x60}
      - {series: 'pnr_close_seconds_sum{job="pnr", instance="a"}', values: 0+30x60}
      - {series: 'pnr_close_seconds_count{job="pnr", instance="a"}', values: 0+1x60}
      - {series: 'pnr_commit_conflicts_total{job="pnr", instance="a"}', values: 0+120x60}
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="PnrRankingFailed"}', value: 1}
          - {labels: '{alertname="PnrSlowCloses"}', value: 1}
          - {labels: '{alertname="PnrCommitConflicts"}', value: 1}

  - name: a model that keeps failing
    interval: 1m
    input_series:
      - {series: 'pnr_ready{job="pnr", instance="a"}', values: 1x60}
      - {series: 'pnr_model_failures_total{job="pnr", instance="a"}', values: 0+1x60}
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="PnrModelUnavailable"}', value: 1}

  - name: an archive that keeps failing
    interval: 1m
    input_series:
      - {series: 'pnr_ready{job="pnr", instance="a"}', values: 1x60}
      - {series: 'pnr_archive_failures_total{job="pnr", instance="a"}', values: 0+1x60}
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="PnrArchiveFailing"}', value: 1}
