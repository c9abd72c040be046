# All the demo's pools are of these two types, and options give each its own numbers.
pools:
  plain:
    doc: Grows past its core only when its queue is full, and has timings and lists of its tasks.
    task: task
    workers: {core: 2, max: 16}
    queue: linked
    timings: true
    inspect: true
  flow:
    doc: Can hold tasks back, until they are due or for a retry, a rate, a breaker or a pause.
    kind: scheduled
    task: task
    workers: 8
    queue: {capacity: 1024}
    retry: {attempts: 20, backoff: 200ms, max_backoff: 2s}
    rate: {limit: 1000/s, burst: 100}
    breaker: {failures: 1000}
    pause: true
