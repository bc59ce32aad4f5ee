# What only a look at a live run shows.
schema: inquest.rules/v1
rules:
  - id: live.no_progress
    title: 'Running, and no longer making progress'
    role: cause
    kind: vague
    cause: stalled
    detector: true
    explanation: >-
      Its processes are alive, and have printed nothing for far longer than any earlier pause. If Python buffers its
      output, it may only seem so.
    advice:
      - text: 'Take the stacks of its processes while it hangs'
        kind: inspect
        command: 'py-spy dump --native --pid PID'
      - text: 'To rule out buffering, run with unbuffered output'
        kind: collect
        command: 'export PYTHONUNBUFFERED=1'
    source: 'inquest, from the live run'

  - id: live.not_starting
    title: 'The pod has a node, and does not start'
    role: cause
    kind: vague
    cause: stalled
    detector: true
    scheduler: kubernetes
    explanation: >-
      No event says why. A large image, a volume that is slow to attach, or an init container that waits can each take
      this long.
    advice:
      - text: 'Read the pod''s events and its init containers'' logs'
        kind: inspect
        command: 'kubectl describe pod -n {namespace} {pod}'
    source: 'inquest, from the live run'

  - id: live.waiting
    title: 'Waiting to be scheduled'
    role: cause
    kind: vague
    cause: queued
    detector: true
    scheduler: kubernetes
    explanation: 'It is suspended, gated or in a queue, and nothing reports an obstacle.'
    advice:
      - 'Check whether it is suspended or has scheduling gates, and what its queue says'
    source: 'inquest, from the live run'

  - id: kubernetes.pod_deleted
    title: 'The pod was deleted while it ran'
    role: cause
    kind: ending
    cause: cancelled
    detector: true
    scheduler: kubernetes
    fatal: true
    explanation: >-
      A person or a controller deleted it, and Kubernetes recorded no preemption or eviction. Only the API server's
      audit log says who.
    advice:
      - 'If nobody meant to, look for the deletion in the audit log'
    source: 'inquest, from the live run'

  - id: kubernetes.pod_vanished
    title: 'The pod is gone, and how it ended was not seen'
    role: consequence
    kind: exit
    cause: no_evidence
    detector: true
    scheduler: kubernetes
    fatal: true
    explanation: 'Kubernetes keeps nothing of a deleted pod beyond a few minutes, so it may also have succeeded.'
    advice:
      - text: 'To keep the evidence next time, run inquest serve, or diagnose with --watch'
        kind: collect
    source: 'inquest, from the live run'

  - id: kubernetes.kueue_evicted
    title: 'Kueue took back its admission'
    role: cause
    kind: ending
    cause: evicted
    detector: true
    scheduler: kubernetes
    fatal: true
    confirms: true
    explanation: >-
      Kueue evicts a workload whose pods are not ready in time, that fails an admission check, or whose queue is
      stopped. It is suspended until it is admitted again.
    advice:
      - text: 'Read the reason in its Workload''s conditions'
        kind: inspect
        command: 'kubectl get workloads -n {namespace} -o yaml'
    source: 'Kueue, the Workload API'

  - id: kubernetes.kueue_check
    title: 'Waiting for an admission check of Kueue'
    role: cause
    kind: vague
    cause: queued
    detector: true
    scheduler: kubernetes
    fatal: true
    explanation: 'It has its quota, and Kueue admits it when every check is ready, such as a request for new nodes.'
    advice:
      - 'Wait, or look at the check''s controller if it takes too long'
    source: 'Kueue, the Workload API'
