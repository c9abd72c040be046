pools:
  sendMail:
    task: "*letter"
    handler: send
    workers: 1
    queue: {capacity: 2}
    policy: abort
