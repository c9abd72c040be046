pools:
  Upload:
    task: Part
    handler: upload
    timeout: 30s
    workers: {max: 64, adaptive: {min: 4}}
    queue: {kind: keyed, by: Part.Bucket, max_wait: 1m}
    per_key: {concurrency: 4, capacity: 100, breaker: {failures: 1}}
    coalesce: {by: Part.Digest}
    weight: {by: Part.Size, rate: {limit: 5GiB/s, burst: 20GiB}} # beyond 32 bits
    retry: {attempts: unbounded, within: 1h}
    breaker: true
    pause: true
    hooks: {drop: dropped}
  Refresh:
    kind: scheduled
    task: Part
    workers: {max: 8, adaptive: true}
    coalesce: {keep: latest, by: Part.Bucket}
