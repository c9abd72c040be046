version: 1
pools:
  folder:
    task: string
    result: int64
    handler: (*meter).measureFolder
