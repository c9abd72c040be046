pools:
  invoice:
    doc: Sends invoices.
    task: invoice
    handler: send
    workers: 8
    timeout: 5s
    timings: true
