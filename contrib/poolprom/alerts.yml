# Prometheus alerts for the metrics of poolprom. Copy this file, and name it under rule_files.
# Each alert fires for one pool of one process.
groups:
  - name: poolgen
    rules:
      # This fires 10 to 15 minutes after the last run ended, so make "for" longer than your slowest task.
      # It looks at active tasks, since queued ones may be waiting for their time, a rate or a back-off.
      # It does not see one hung task while others finish: bound that with the spec's timeout.
      - alert: PoolStuck
        expr: |
          poolgen_tasks_active > 0
          and rate(poolgen_tasks_completed_total[5m]) == 0
          and rate(poolgen_tasks_retried_total[5m]) == 0
          unless poolgen_paused == 1
        for: 10m
        annotations:
          summary: "{{ $labels.pool }} has tasks on workers, and no run ends."

      # This leaves out tasks that are not yet due or are backing off. It counts those that wait for a
      # rate, a breaker, a paused key or a batch to fill.
      - alert: PoolBacklogged
        expr: |
          poolgen_tasks_queued - poolgen_tasks_delayed
            > 300 * rate(poolgen_tasks_completed_total[5m]) + poolgen_tasks_backing_off
          unless poolgen_paused == 1
        for: 10m
        annotations:
          summary: "{{ $labels.pool }} has more tasks due than it completes in five minutes."

      # This concerns Pause, and not PauseKey. A paused pool never counts as stuck or backlogged.
      - alert: PoolLeftPaused
        expr: poolgen_paused == 1
        for: 30m
        annotations:
          summary: "{{ $labels.pool }} has been paused for half an hour."

      # This needs more than six retries a minute, so one bad task in a quiet pool does not fire it.
      - alert: PoolRetryStorm
        expr: |
          rate(poolgen_tasks_retried_total[5m]) > 0.1
          and rate(poolgen_tasks_retried_total[5m]) > rate(poolgen_tasks_completed_total[5m]) / 2
        for: 10m
        annotations:
          summary: "{{ $labels.pool }} has more than one retry for every two tasks."

      # This keeps firing through failed probes. Only a probe closes the pool's breaker, so that stays
      # open while no task comes. With per_key.breaker one key is enough, and it need not be the same key
      # throughout: raise the 0 if some keys are always down.
      - alert: PoolBreakerOpen
        expr: poolgen_breakers_open > 0
        for: 10m
        annotations:
          summary: "{{ $labels.pool }} has had an open breaker for ten minutes."

      # This counts a task once, after its last attempt. PoolRetryStorm covers tasks that succeed on a retry.
      # One short burst of failures does not fire it, since the burst leaves the five-minute window
      # before "for" is over.
      - alert: PoolFailing
        expr: |
          rate(poolgen_tasks_failed_total[5m]) > rate(poolgen_tasks_completed_total[5m]) / 10
        for: 10m
        annotations:
          summary: "{{ $labels.pool }} fails more than one task in ten."

      # This counts the tasks that were not admitted or expired under max_wait, as a share of all that
      # were offered. It leaves out other drops, since those include merges and cancellations.
      # Under the policy discard-oldest, write "dropped" for "expired".
      - alert: PoolRejecting
        expr: |
          rate(poolgen_tasks_rejected_total[5m]) + rate(poolgen_tasks_expired_total[5m])
            > (rate(poolgen_tasks_accepted_total[5m]) + rate(poolgen_tasks_rejected_total[5m])) / 100
        for: 10m
        annotations:
          summary: "{{ $labels.pool }} refuses or sheds more than one task in a hundred."

      # This needs "timings: true". Replace the 10 with the seconds that your tasks can afford, and allow
      # for each bucket being twice as wide as the last. The wait includes the time spent behind a rate,
      # a pause or batch.wait.
      - alert: PoolLongWait
        expr: |
          histogram_quantile(0.99, rate(poolgen_task_wait_seconds_bucket[5m])) > 10
        for: 10m
        annotations:
          summary: "{{ $labels.pool }} keeps more than one task in a hundred waiting for over ten seconds."
