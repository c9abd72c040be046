# Tests for "promtool test rules". TestAlerts runs them beside a copy of ../alerts.yml.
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

  - name: one task in five fails for half an hour, and one in twenty in another process
    interval: 1m
    input_series:
      - {series: 'poolgen_tasks_completed_total{pool="P",instance="a"}', values: 0+100x60}
      - {series: 'poolgen_tasks_failed_total{pool="P",instance="a"}', values: 0+20x30 600+0x29}
      - {series: 'poolgen_tasks_completed_total{pool="P",instance="b"}', values: 0+100x60}
      - {series: 'poolgen_tasks_failed_total{pool="P",instance="b"}', values: 0+5x60}
    alert_rule_test:
      - {eval_time: 9m, alertname: PoolFailing, exp_alerts: []}
      - eval_time: 15m
        alertname: PoolFailing
        exp_alerts:
          - exp_labels: {pool: P, instance: a}
            exp_annotations: {summary: "P fails more than one task in ten."}
      - {eval_time: 40m, alertname: PoolFailing, exp_alerts: []}

  - name: a quiet pool whose only task fails
    interval: 1m
    input_series:
      - {series: 'poolgen_tasks_completed_total{pool="P",instance="a"}', values: 0+0x10 1+0x49}
      - {series: 'poolgen_tasks_failed_total{pool="P",instance="a"}', values: 0+0x10 1+0x49}
    alert_rule_test:
      - {eval_time: 10m, alertname: PoolFailing, exp_alerts: []}
      - {eval_time: 14m, alertname: PoolFailing, exp_alerts: []}
      - {eval_time: 22m, alertname: PoolFailing, exp_alerts: []}

  - name: every task of a slow pool fails
    interval: 1m
    input_series:
      - {series: 'poolgen_tasks_completed_total{pool="P",instance="a"}', values: 0+1x60}
      - {series: 'poolgen_tasks_failed_total{pool="P",instance="a"}', values: 0+1x60}
    alert_rule_test:
      - eval_time: 15m
        alertname: PoolFailing
        exp_alerts:
          - exp_labels: {pool: P, instance: a}
            exp_annotations: {summary: "P fails more than one task in ten."}

  - name: one task in twenty is refused for half an hour, and one in a thousand in another process
    interval: 1m
    input_series:
      - {series: 'poolgen_tasks_accepted_total{pool="P",instance="a"}', values: 0+950x60}
      - {series: 'poolgen_tasks_rejected_total{pool="P",instance="a"}', values: 0+50x30 1500+0x29}
      - {series: 'poolgen_tasks_expired_total{pool="P",instance="a"}', values: 0+0x60}
      - {series: 'poolgen_tasks_accepted_total{pool="P",instance="b"}', values: 0+999x60}
      - {series: 'poolgen_tasks_rejected_total{pool="P",instance="b"}', values: 0+1x60}
      - {series: 'poolgen_tasks_expired_total{pool="P",instance="b"}', values: 0+0x60}
    alert_rule_test:
      - {eval_time: 9m, alertname: PoolRejecting, exp_alerts: []}
      - eval_time: 15m
        alertname: PoolRejecting
        exp_alerts:
          - exp_labels: {pool: P, instance: a}
            exp_annotations: {summary: "P refuses or sheds more than one task in a hundred."}
      - {eval_time: 40m, alertname: PoolRejecting, exp_alerts: []}

  - name: every task is refused, while another process is idle
    interval: 1m
    input_series:
      - {series: 'poolgen_tasks_accepted_total{pool="P",instance="a"}', values: 0+0x60}
      - {series: 'poolgen_tasks_rejected_total{pool="P",instance="a"}', values: 0+60x60}
      - {series: 'poolgen_tasks_expired_total{pool="P",instance="a"}', values: 0+0x60}
      - {series: 'poolgen_tasks_accepted_total{pool="P",instance="b"}', values: 0+0x60}
      - {series: 'poolgen_tasks_rejected_total{pool="P",instance="b"}', values: 0+0x60}
      - {series: 'poolgen_tasks_expired_total{pool="P",instance="b"}', values: 0+0x60}
    alert_rule_test:
      - eval_time: 15m
        alertname: PoolRejecting
        exp_alerts:
          - exp_labels: {pool: P, instance: a}
            exp_annotations: {summary: "P refuses or sheds more than one task in a hundred."}

  - name: every task is admitted, and one in twenty expires
    interval: 1m
    input_series:
      - {series: 'poolgen_tasks_accepted_total{pool="P",instance="a"}', values: 0+1000x60}
      - {series: 'poolgen_tasks_rejected_total{pool="P",instance="a"}', values: 0+0x60}
      - {series: 'poolgen_tasks_expired_total{pool="P",instance="a"}', values: 0+50x60}
    alert_rule_test:
      - eval_time: 15m
        alertname: PoolRejecting
        exp_alerts:
          - exp_labels: {pool: P, instance: a}
            exp_annotations: {summary: "P refuses or sheds more than one task in a hundred."}

  - name: one burst of refusals
    interval: 1m
    input_series:
      - {series: 'poolgen_tasks_accepted_total{pool="P",instance="a"}', values: 0+100x60}
      - {series: 'poolgen_tasks_rejected_total{pool="P",instance="a"}', values: 0+0x10 5000+0x49}
      - {series: 'poolgen_tasks_expired_total{pool="P",instance="a"}', values: 0+0x60}
    alert_rule_test:
      - {eval_time: 14m, alertname: PoolRejecting, exp_alerts: []}
      - {eval_time: 22m, alertname: PoolRejecting, exp_alerts: []}

  - name: one task in twenty waits long for half an hour, and one in a thousand in another process
    interval: 1m
    input_series:
      - {series: 'poolgen_task_wait_seconds_bucket{pool="P",instance="a",le="8.388608"}', values: 0+950x30 29500+1000x29}
      - {series: 'poolgen_task_wait_seconds_bucket{pool="P",instance="a",le="16.777216"}', values: 0+950x30 29500+1000x29}
      - {series: 'poolgen_task_wait_seconds_bucket{pool="P",instance="a",le="33.554432"}', values: 0+1000x60}
      - {series: 'poolgen_task_wait_seconds_bucket{pool="P",instance="a",le="+Inf"}', values: 0+1000x60}
      - {series: 'poolgen_task_wait_seconds_bucket{pool="P",instance="b",le="8.388608"}', values: 0+999x60}
      - {series: 'poolgen_task_wait_seconds_bucket{pool="P",instance="b",le="16.777216"}', values: 0+999x60}
      - {series: 'poolgen_task_wait_seconds_bucket{pool="P",instance="b",le="33.554432"}', values: 0+1000x60}
      - {series: 'poolgen_task_wait_seconds_bucket{pool="P",instance="b",le="+Inf"}', values: 0+1000x60}
    alert_rule_test:
      - {eval_time: 9m, alertname: PoolLongWait, exp_alerts: []}
      - eval_time: 15m
        alertname: PoolLongWait
        exp_alerts:
          - exp_labels: {pool: P, instance: a}
            exp_annotations: {summary: "P keeps more than one task in a hundred waiting for over ten seconds."}
      - {eval_time: 40m, alertname: PoolLongWait, exp_alerts: []}

  - name: idle, after long waits in the past
    interval: 1m
    input_series:
      - {series: 'poolgen_task_wait_seconds_bucket{pool="P",instance="a",le="8.388608"}', values: 0+0x60}
      - {series: 'poolgen_task_wait_seconds_bucket{pool="P",instance="a",le="16.777216"}', values: 0+0x60}
      - {series: 'poolgen_task_wait_seconds_bucket{pool="P",instance="a",le="33.554432"}', values: 500+0x60}
      - {series: 'poolgen_task_wait_seconds_bucket{pool="P",instance="a",le="+Inf"}', values: 500+0x60}
    alert_rule_test:
      - {eval_time: 20m, alertname: PoolLongWait, exp_alerts: []}
