pools:
  Fraction: {task: Job, handler: run, workers: 1.9}
  Octal: {task: Job, handler: run, workers: 010}
  CoreAboveMax: {task: Job, handler: run, workers: {core: 4, max: 2}}
  NoUnit: {task: Job, handler: run, workers: {max: 2, keep_alive: 30}}
  NoRoom: {task: Job, handler: run, queue: {capacity: 0}}
  EndlessArray: {task: Job, handler: run, queue: {kind: array, capacity: unbounded}}
  HugeArray: {task: Job, handler: run, queue: {capacity: 16777217}}
  Misspelt: {task: Job, handler: run, policy: abrot}
