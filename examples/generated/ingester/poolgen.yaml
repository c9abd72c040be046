version: 1
pools:
  store:
    task: record
    handler: (*ingester).store
    workers: 4
    queue: {capacity: 10000}
    batch: {size: 500, wait: 100ms, weight: 1MiB}
    weight: {by: record.size, limit: 16MiB}
    retry: {attempts: 6, backoff: 250ms}
    timeout: 30s
    # The log would get a line for each record of a failed batch, so store reports once for all.
    hooks: {retry: ignoreRetry, error: (*ingester).setAside}
