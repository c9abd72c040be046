pools:
  Missing: {task: Job, handler: absent}
  NotAFunction: {task: Job, handler: limit}
  WrongTask: {task: Job, handler: takesPointer}
  ContextLast: {task: Job, handler: contextLast}
  ExtraParameter: {task: Job, handler: takesTwo}
  WrongResult: {task: Job, result: string, handler: returnsInt}
  UndeclaredResult: {task: Job, handler: returnsInt}
  NoResult: {task: Job, result: int, handler: returnsNothing}
  ErrorFirst: {task: Job, result: int, handler: errorFirst}
