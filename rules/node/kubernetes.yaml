schema: inquest.rules/v1
rules:
  - id: kubernetes.device_unhealthy
    title: 'The driver marked the pod''s device Unhealthy'
    role: cause
    kind: vague
    cause: gpu_unhealthy
    remedy: reset
    log: node
    detector: true
    explanation: >-
      The device plugin or DRA driver told the kubelet so. The status has no time, and with DRA it keeps no new pod
      off the device.
    source: 'Pod status, allocatedResourcesStatus'

  - id: kubernetes.devices_withheld
    title: 'The node offers fewer GPUs than it has'
    role: cause
    kind: vague
    cause: device_plugin
    remedy: none
    log: node
    detector: true
    explanation: >-
      The device plugin has marked the others unhealthy, or has stopped. It does so for a program's Xid too.
    advice:
      - text: 'Read the plugin''s log, and the node''s kernel log, for the reason'
        kind: collect
        command: 'kubectl logs -n gpu-operator -l app=nvidia-device-plugin-daemonset --prefix --tail=-1'
    source: 'Node status'

  - id: kubernetes.no_devices
    title: 'The node advertises no GPUs'
    role: cause
    kind: vague
    cause: device_plugin
    remedy: none
    log: node
    detector: true
    explanation: 'It had GPUs once, or is labelled as having them, so its device plugin has stopped or found no device.'
    advice:
      - text: 'Check the plugin and the driver on that node'
        kind: inspect
        command: 'kubectl get pods -n gpu-operator -o wide'
    source: 'Node status'

  - id: kubernetes.volume_unbound
    title: 'A volume claim is not bound'
    role: cause
    kind: hint
    cause: storage_io
    advisory: true
    log: node
    detector: true
    explanation: 'That is normal until a pod that uses it is scheduled; otherwise its events say why.'
    source: 'PersistentVolumeClaim status'

  - id: dra.unhealthy
    title: 'The driver marked a device unhealthy'
    role: cause
    kind: vague
    cause: gpu_unhealthy
    remedy: reset
    log: node
    detector: true
    explanation: 'The DRA driver says so in the claim or the slice, and no more.'
    source: 'ResourceClaim status and ResourceSlice taints'

  - id: dra.device_lost
    title: 'The driver has lost a GPU'
    role: cause
    cause: gpu_lost
    remedy: reboot
    log: node
    detector: true
    explanation: 'The DRA driver tainted the device because it no longer answers.'
    source: 'ResourceSlice taints'

  - id: dra.device_withdrawn
    title: 'The driver withdrew the pod''s device'
    role: cause
    kind: vague
    cause: gpu_unhealthy
    remedy: reset
    log: node
    detector: true
    explanation: 'This driver takes a device out of its slice when it finds it faulty.'
    source: 'ResourceSlice and ResourceClaim together'

  - id: dra.not_ready
    title: 'A claimed device is not ready'
    role: cause
    kind: hint
    cause: device_plugin
    advisory: true
    log: node
    detector: true
    explanation: 'The driver has not finished setting it up.'
    source: 'ResourceClaim status'

  - id: dra.tainted
    title: 'A device is tainted'
    role: cause
    kind: hint
    cause: gpu_unhealthy
    advisory: true
    log: node
    detector: true
    explanation: 'Someone has kept new claims off it. A taint does not say that the device is faulty.'
    source: 'ResourceSlice taints and DeviceTaintRule'
