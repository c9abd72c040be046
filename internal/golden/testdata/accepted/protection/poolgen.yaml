pools:
  Ask: # a batch job against a metered API
    task: Prompt
    result: string
    workers: {max: 256, adaptive: true}
    weight: {by: Prompt.Tokens, rate: 90000/m}
    retry: {attempts: 5, within: 10m}
    breaker: {failures: 10, cooldown: 10s}
  Render: # a service that sheds what it cannot serve in time
    task: Page
    result: "[]byte"
    workers: {max: 512, adaptive: {latency: 150ms}}
    queue: {max_wait: 100ms}
    policy: abort
  User: # a dataloader
    task: int64
    result: Profile
    batch: {size: 100, wait: 2ms}
    coalesce: {running: true}
