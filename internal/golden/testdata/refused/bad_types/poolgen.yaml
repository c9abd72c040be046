pools:
  Fine: {task: Job, handler: run}
  Undefined: {task: Jbo}
  UnknownPackage: {task: pb.Request}
  NotInPackage: {task: store.Missing}
  Unexported: {task: store.row}
  NotAType: {task: run}
  NotAnExpression: {task: "map[string"}
  BadResult: {task: Job, result: "[]Outcome"}
