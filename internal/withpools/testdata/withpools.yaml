package: launched
pools:
  Echo: {task: int, result: int}
