schema: inquest.rules/v1
rules:
  - id: site.scratch_purged
    title: The scratch purge removed a file in use
    role: cause
    cause: storage_io
    pattern: 'scratchfs: (?P<path>/\S+) was purged'
    explanation: Files on /scratch that nobody has read for 30 days are removed, also under a running job.
    advice:
      - text: Stage {path} again, then resubmit
        kind: change
        command: stage-in {path}
    source: scratchfs, purge.c
    samples:
      match:
        - 'OSError: scratchfs: /scratch/data/train.bin was purged'
      no_match:
        - 'scratchfs: 0 files were purged'
