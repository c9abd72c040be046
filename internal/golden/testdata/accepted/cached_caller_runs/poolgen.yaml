pools:
  Work:
    preset: cached
    task: func(context.Context) (string, error)
    result: string
    workers: {max: 2}
    policy: caller-runs
