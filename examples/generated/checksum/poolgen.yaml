version: 1
pools:
  hash:
    task: file
    result: "[32]byte"
    handler: hashFile
    workers: auto
