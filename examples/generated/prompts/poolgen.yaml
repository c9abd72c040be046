version: 1
pools:
  ask:
    task: prompt
    result: string
    handler: (*client).ask
    workers: {max: 256, adaptive: true}
    weight: {by: prompt.estimatedTokens, rate: 90000/m}
    retry: {attempts: 10, backoff: 1s, max_backoff: 1m}
    breaker: {failures: 10, cooldown: 10s}
    timeout: 30s
    hooks: {retry: (*client).retrying}
