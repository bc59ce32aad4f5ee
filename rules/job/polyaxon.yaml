# How a run of Polyaxon ends, by its statuses.
schema: inquest.rules/v1
rules:
  - id: polyaxon.failed
    title: 'Polyaxon marked the run as failed'
    role: consequence
    kind: exit
    cause: no_evidence
    detector: true
    explanation: 'The status names no cause. The run''s own output, or its pods, should.'
    source: 'Polyaxon''s run statuses'

  - id: polyaxon.stopped
    title: 'The run was stopped in Polyaxon'
    role: cause
    kind: ending
    cause: cancelled
    detector: true
    explanation: 'A person, a timeout or its pipeline stopped or skipped it.'
    source: 'Polyaxon''s run statuses'

  - id: polyaxon.succeeded
    title: 'The run finished'
    role: context
    kind: finish
    detector: true
    explanation: 'Polyaxon marked the run as succeeded.'
    source: 'Polyaxon''s run statuses'
