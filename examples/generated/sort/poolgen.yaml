version: 1
pools:
  sort:
    kind: forkjoin
    task: run
    handler: mergeSort
