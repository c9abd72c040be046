pools:
  Parse:
    task: string
    result: int
    workers: 4
    retry: {attempts: 3, backoff: 1ms}
