pools:
  Plain: {kind: forkjoin, task: Span, handler: plain}
  Failing: {kind: forkjoin, task: Span, handler: failing}
  Sum: {kind: forkjoin, task: Span, result: int, handler: sum}
  Checked: {kind: forkjoin, task: Span, result: int, handler: checked}
  Renamed: {kind: forkjoin, task: Step, handler: runStep, workers: 1}
