# Tests for "promtool test rules". TestManualsAlerts copies alerts.yml out of docs/prometheus.md.
rule_files: [alerts.yml]
evaluation_interval: 1m
tests:
  - name: stuck from the tenth minute to the fortieth, while another process is paused
    interval: 1m
    input_series:
      - {series: 'poolgen_tasks_active{pool="P",instance="a"}', values: 4+0x60}
      - {series: 'poolgen_tasks_completed_total{pool="P",instance="a"}', values: 0+60x10 600+0x29 660+60x19}
      - {series: 'poolgen_tasks_retried_total{pool="P",instance="a"}', values: 0+0x60}
      - {series: 'poolgen_paused{pool="P",instance="a"}', values: 0+0x60}
      - {series: 'poolgen_paused{pool="P",instance="b"}', values: 1+0x60}
    alert_rule_test:
      - {eval_time: 20m, alertname: PoolStuck, exp_alerts: []}
      - eval_time: 26m
        alertname: PoolStuck
        exp_alerts: &PoolStuck
          - exp_labels: {pool: P, instance: a}
            exp_annotations: {summary: "P has tasks on workers, and no run ends."}
      - {eval_time: 26m, alertname: PoolRetryStorm, exp_alerts: []}
      - {eval_time: 42m, alertname: PoolStuck, exp_alerts: []}

  - name: paused for forty minutes, with a task that has not finished
    interval: 1m
    input_series:
      - {series: 'poolgen_tasks_active{pool="P",instance="a"}', values: 1+0x60}
      - {series: 'poolgen_tasks_completed_total{pool="P",instance="a"}', values: 0+0x60}
      - {series: 'poolgen_tasks_retried_total{pool="P",instance="a"}', values: 0+0x60}
      - {series: 'poolgen_paused{pool="P",instance="a"}', values: 1+0x40 0+0x19}
    alert_rule_test:
      - {eval_time: 29m, alertname: PoolLeftPaused, exp_alerts: []}
      - eval_time: 31m
        alertname: PoolLeftPaused
        exp_alerts: &PoolLeftPaused
          - exp_labels: {pool: P, instance: a}
            exp_annotations: {summary: "P has been paused for half an hour."}
      - {eval_time: 31m, alertname: PoolStuck, exp_alerts: []}
      - {eval_time: 42m, alertname: PoolLeftPaused, exp_alerts: []}
      - {eval_time: 42m, alertname: PoolStuck, exp_alerts: []}
      - {eval_time: 55m, alertname: PoolStuck, exp_alerts: *PoolStuck}

  - name: every run fails and none is the last
    interval: 1m
    input_series:
      - {series: 'poolgen_tasks_active{pool="P",instance="a"}', values: 4+0x60}
      - {series: 'poolgen_tasks_completed_total{pool="P",instance="a"}', values: 0+0x60}
      - {series: 'poolgen_tasks_retried_total{pool="P",instance="a"}', values: 0+60x30 1800+0x29}
      - {series: 'poolgen_paused{pool="P",instance="a"}', values: 0+0x60}
    alert_rule_test:
      - {eval_time: 9m, alertname: PoolRetryStorm, exp_alerts: []}
      - eval_time: 15m
        alertname: PoolRetryStorm
        exp_alerts: &PoolRetryStorm
          - exp_labels: {pool: P, instance: a}
            exp_annotations: {summary: "P has more than one retry for every two tasks."}
      - {eval_time: 30m, alertname: PoolStuck, exp_alerts: []}
      - {eval_time: 40m, alertname: PoolRetryStorm, exp_alerts: []}

  - name: every task fails both of its attempts
    interval: 1m
    input_series:
      - {series: 'poolgen_tasks_active{pool="P",instance="a"}', values: 4+0x60}
      - {series: 'poolgen_tasks_completed_total{pool="P",instance="a"}', values: 0+60x60}
      - {series: 'poolgen_tasks_retried_total{pool="P",instance="a"}', values: 0+60x60}
      - {series: 'poolgen_paused{pool="P",instance="a"}', values: 0+0x60}
    alert_rule_test:
      - {eval_time: 15m, alertname: PoolRetryStorm, exp_alerts: *PoolRetryStorm}

  - name: busy, with a few retries
    interval: 1m
    input_series:
      - {series: 'poolgen_tasks_active{pool="P",instance="a"}', values: 4+0x60}
      - {series: 'poolgen_tasks_completed_total{pool="P",instance="a"}', values: 0+600x60}
      - {series: 'poolgen_tasks_retried_total{pool="P",instance="a"}', values: 0+60x60}
      - {series: 'poolgen_paused{pool="P",instance="a"}', values: 0+0x60}
    alert_rule_test:
      - {eval_time: 40m, alertname: PoolStuck, exp_alerts: []}
      - {eval_time: 40m, alertname: PoolLeftPaused, exp_alerts: []}
      - {eval_time: 40m, alertname: PoolRetryStorm, exp_alerts: []}

  - name: quiet, with one task that keeps failing
    interval: 1m
    input_series:
      - {series: 'poolgen_tasks_active{pool="P",instance="a"}', values: 0+0x60}
      - {series: 'poolgen_tasks_completed_total{pool="P",instance="a"}', values: 0+0x60}
      - {series: 'poolgen_tasks_retried_total{pool="P",instance="a"}', values: 0+1x60}
      - {series: 'poolgen_paused{pool="P",instance="a"}', values: 0+0x60}
    alert_rule_test:
      - {eval_time: 40m, alertname: PoolStuck, exp_alerts: []}
      - {eval_time: 40m, alertname: PoolLeftPaused, exp_alerts: []}
      - {eval_time: 40m, alertname: PoolRetryStorm, exp_alerts: []}

  - name: idle, with tasks that are not yet due
    interval: 1m
    input_series:
      - {series: 'poolgen_tasks_active{pool="P",instance="a"}', values: 0+0x60}
      - {series: 'poolgen_tasks_completed_total{pool="P",instance="a"}', values: 0+0x60}
      - {series: 'poolgen_tasks_retried_total{pool="P",instance="a"}', values: 0+0x60}
      - {series: 'poolgen_paused{pool="P",instance="a"}', values: 0+0x60}
      - {series: 'poolgen_tasks_queued{pool="P",instance="a"}', values: 5+0x60}
      - {series: 'poolgen_tasks_delayed{pool="P",instance="a"}', values: 5+0x60}
      - {series: 'poolgen_tasks_backing_off{pool="P",instance="a"}', values: 0+0x60}
    alert_rule_test:
      - {eval_time: 40m, alertname: PoolBacklogged, exp_alerts: []}
      - {eval_time: 40m, alertname: PoolStuck, exp_alerts: []}
      - {eval_time: 40m, alertname: PoolLeftPaused, exp_alerts: []}
      - {eval_time: 40m, alertname: PoolRetryStorm, exp_alerts: []}

  - name: a long task after a long rest
    interval: 1m
    input_series:
      - {series: 'poolgen_tasks_active{pool="P",instance="a"}', values: 0+0x30 1+0x7 0+0x21}
      - {series: 'poolgen_tasks_completed_total{pool="P",instance="a"}', values: 0+0x38 1+0x21}
      - {series: 'poolgen_tasks_retried_total{pool="P",instance="a"}', values: 0+0x60}
      - {series: 'poolgen_paused{pool="P",instance="a"}', values: 0+0x60}
    alert_rule_test:
      - {eval_time: 38m, alertname: PoolStuck, exp_alerts: []}

  - name: a backlog of ten minutes, until a pause
    interval: 1m
    input_series:
      - {series: 'poolgen_tasks_queued{pool="P",instance="a"}', values: 700+0x60}
      - {series: 'poolgen_tasks_delayed{pool="P",instance="a"}', values: 100+0x60}
      - {series: 'poolgen_tasks_backing_off{pool="P",instance="a"}', values: 0+0x60}
      - {series: 'poolgen_tasks_completed_total{pool="P",instance="a"}', values: 0+60x60}
      - {series: 'poolgen_paused{pool="P",instance="a"}', values: 0+0x30 1+0x29}
    alert_rule_test:
      - {eval_time: 9m, alertname: PoolBacklogged, exp_alerts: []}
      - eval_time: 15m
        alertname: PoolBacklogged
        exp_alerts:
          - exp_labels: {pool: P, instance: a}
            exp_annotations: {summary: "P has more tasks due than it completes in five minutes."}
      - {eval_time: 35m, alertname: PoolBacklogged, exp_alerts: []}

  - name: a backlog of four minutes, beside tasks that back off
    interval: 1m
    input_series:
      - {series: 'poolgen_tasks_queued{pool="P",instance="a"}', values: 740+0x60}
      - {series: 'poolgen_tasks_delayed{pool="P",instance="a"}', values: 0+0x60}
      - {series: 'poolgen_tasks_backing_off{pool="P",instance="a"}', values: 500+0x60}
      - {series: 'poolgen_tasks_completed_total{pool="P",instance="a"}', values: 0+60x60}
      - {series: 'poolgen_paused{pool="P",instance="a"}', values: 0+0x60}
    alert_rule_test:
      - {eval_time: 40m, alertname: PoolBacklogged, exp_alerts: []}

  - name: a breaker is open for five minutes, and later for twenty
    interval: 1m
    input_series:
      - {series: 'poolgen_breakers_open{pool="P",instance="a"}', values: 1+0x4 0+0x14 1+0x19 0+0x20}
      - {series: 'poolgen_breakers_open{pool="P",instance="b"}', values: 0+0x60}
    alert_rule_test:
      - {eval_time: 4m, alertname: PoolBreakerOpen, exp_alerts: []}
      - {eval_time: 29m, alertname: PoolBreakerOpen, exp_alerts: []}
      - eval_time: 31m
        alertname: PoolBreakerOpen
        exp_alerts:
          - exp_labels: {pool: P, instance: a}
            exp_annotations: {summary: "P has had an open breaker for ten minutes."}
      - {eval_time: 41m, alertname: PoolBreakerOpen, exp_alerts: []}
