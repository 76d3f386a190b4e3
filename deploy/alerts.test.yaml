# promtool test rules deploy/alerts.test.yaml
rule_files: [alerts.yaml]
evaluation_interval: 1m

tests:
  - interval: 1m
    input_series:
      - { series: 'up{job="tagtide-well"}', values: 1x40 }
      - { series: 'tagtide_store_up{job="tagtide-well"}', values: 1x40 }
      - { series: 'tagtide_held_up{job="tagtide-well"}', values: 0x40 }
      - { series: 'tagtide_posts_total{job="tagtide-well"}', values: 0+6000x40 }
      - { series: 'tagtide_rejected_total{job="tagtide-well"}', values: 0+6x40 }
      - { series: 'tagtide_lag_messages{job="tagtide-well"}', values: 900000-1000x40 }
      - { series: 'tagtide_store_gaps{job="tagtide-well"}', values: 1x40 }
      - { series: 'tagtide_store_outbox_messages{job="tagtide-well"}', values: 5000x40 }
      - { series: 'tagtide_refresh_failures_total{job="tagtide-well"}', values: 7x40 }
      - { series: 'tagtide_model_batches_behind{job="tagtide-well"}', values: 9x40 }
      - { series: 'tagtide_model_age_seconds{job="tagtide-well"}', values: 20x40 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 30m, exp_samples: [] }

  - interval: 1m
    input_series:
      - { series: 'up{job="tagtide-ill"}', values: 0x40 }
      - { series: 'tagtide_store_up{job="tagtide-ill"}', values: 0x40 }
      - { series: 'tagtide_held_up{job="tagtide-ill"}', values: 1x40 }
      - { series: 'tagtide_posts_total{job="tagtide-ill"}', values: 50x40 }
      - { series: 'tagtide_rejected_total{job="tagtide-ill"}', values: 0+6x40 }
      - { series: 'tagtide_lag_messages{job="tagtide-ill"}', values: 900000+1000x40 }
      - { series: 'tagtide_store_gaps{job="tagtide-ill"}', values: 0x25 1x15 }
      - { series: 'tagtide_store_outbox_messages{job="tagtide-ill"}', values: 200000x40 }
      - { series: 'tagtide_refresh_failures_total{job="tagtide-ill"}', values: 0+2x40 }
      - { series: 'tagtide_model_batches_behind{job="tagtide-ill"}', values: 9x40 }
    promql_expr_test:
      - expr: count(ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples: [{ labels: "{}", value: 10 }]
