version: 1
pools:
  probe:
    kind: scheduled
    task: "*target"
    handler: (*monitor).check
    workers: 8
    inspect: true
