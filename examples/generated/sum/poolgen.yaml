version: 1
pools:
  sum:
    kind: forkjoin
    task: span
    result: int64
    handler: add
