pools:
  Digest:
    task: blob.Blob
    result: "[32]byte"
    handler: digest
