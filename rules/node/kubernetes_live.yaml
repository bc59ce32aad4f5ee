# The state of a node's GPU daemons, and what a probe finds.
schema: inquest.rules/v1
rules:
  - id: kubernetes.driver_pod_down
    title: 'The node''s driver container is not ready'
    role: cause
    cause: driver_missing
    log: node
    detector: true
    explanation: >-
      Until it has built and loaded the driver, the toolkit and the plugin wait, and the node offers no GPUs. After a
      boot or an upgrade that takes some minutes.
    advice:
      - text: 'Read its log'
        kind: inspect
        command: 'kubectl logs -n {daemon_namespace} {daemon} --all-containers'
    source: 'The NVIDIA GPU Operator, its components and their order'

  - id: kubernetes.toolkit_pod_down
    title: 'The node''s container toolkit is not ready'
    role: cause
    cause: container_runtime
    log: node
    detector: true
    explanation: 'It sets up the runtime that puts GPUs into containers, and the plugin waits for it.'
    advice:
      - text: 'Read its log'
        kind: inspect
        command: 'kubectl logs -n {daemon_namespace} {daemon} --all-containers'
    source: 'The NVIDIA GPU Operator, its components and their order'

  - id: kubernetes.plugin_pod_down
    title: 'The node''s device plugin or DRA driver is not ready'
    role: cause
    kind: vague
    cause: device_plugin
    log: node
    detector: true
    explanation: 'While it is down, no new pod can be given a GPU there.'
    advice:
      - text: 'Read its log'
        kind: inspect
        command: 'kubectl logs -n {daemon_namespace} {daemon} --all-containers'
      - text: 'Restart it; running pods keep their GPUs'
        kind: change
        command: 'kubectl delete pod -n {daemon_namespace} {daemon}'
    source: 'The NVIDIA GPU Operator, its components and their order'

  - id: kubernetes.operator_pod_down
    title: 'The GPU Operator or its validator is not ready'
    role: cause
    kind: hint
    cause: device_plugin
    log: node
    detector: true
    advisory: true
    explanation: 'Nodes that are set up go on working, and a new or upgraded one may get no driver or plugin.'
    advice:
      - text: 'Read its log'
        kind: inspect
        command: 'kubectl logs -n {daemon_namespace} {daemon} --all-containers'
    source: 'The NVIDIA GPU Operator, its components and their order'

  - id: probe.no_answer
    title: 'nvidia-smi does not answer'
    role: cause
    kind: vague
    cause: device_error
    log: node
    detector: true
    explanation: 'The driver hangs, or is only slow to start because no persistence daemon holds it open.'
    advice:
      - 'Probe again, and read the kernel''s NVRM lines'
    source: 'inquest''s probe'

  - id: probe.no_tool
    title: 'nvidia-smi was not found'
    role: cause
    kind: hint
    cause: driver_missing
    log: node
    detector: true
    advisory: true
    explanation: >-
      It is neither on the host, nor where the GPU Operator and GKE put it. On a node with NVIDIA GPUs, the driver is
      not installed.
    advice:
      - 'Check how the node gets its driver'
    source: 'inquest''s probe'

  - id: probe.gpu_refused
    title: 'The device plugin could not give a free GPU'
    role: cause
    cause: device_plugin
    log: node
    detector: true
    explanation: 'The kubelet refused the probe pod, which asked for one GPU of those that the node offers.'
    advice:
      - 'Read the device plugin''s log on that node, and restart its pod'
    source: 'inquest''s probe'

  - id: probe.gpu_container
    title: 'A container with a GPU cannot start'
    role: cause
    cause: container_runtime
    log: node
    detector: true
    explanation: >-
      The probe's container without a GPU ran, and the same image with one did not, so the toolkit or the driver is at
      fault.
    advice:
      - 'Restart the node''s toolkit pod, or check the runtime''s nvidia configuration'
    source: 'inquest''s probe'

  - id: probe.tool_failed
    title: 'nvidia-smi fails'
    role: cause
    kind: vague
    cause: device_error
    log: node
    detector: true
    explanation: 'No rule knows its message, which is in the bundle''s nvidia-smi.txt.'
    advice:
      - 'Run nvidia-smi on the node, and read what it says'
    source: 'inquest''s probe'
