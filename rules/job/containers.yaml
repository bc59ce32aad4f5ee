schema: inquest.rules/v1
rules:
  - id: container.driver_missing
    title: 'The node has no NVIDIA driver for the container'
    role: cause
    cause: driver_missing
    fatal: true
    pattern: 'nvidia-container-cli: .*(?:driver not loaded|load library failed: libnvidia-ml\.so|no adapters were found)'
    explanation: 'The container toolkit found no running NVIDIA driver on the host, so the container never started.'
    advice:
      - text: 'Check the driver on the host; after a kernel update its module may need rebuilding'
        kind: inspect
        command: 'nvidia-smi; dkms status'
    source: 'nvidia-container-cli, as printed in public reports'
    samples:
      match:
        - 'nvidia-container-cli: initialization error: nvml error: driver not loaded: unknown'
        - 'nvidia-container-cli: initialization error: load library failed: libnvidia-ml.so.1: cannot open shared object file: no such file or directory: unknown'
      no_match:
        - 'nvidia-container-cli: ldcache error: process /sbin/ldconfig failed with error code: 1'

  - id: container.driver_mismatch
    title: 'The host''s driver and its libraries differ'
    role: cause
    cause: driver_mismatch
    fatal: true
    pattern: 'nvidia-container-cli: .*driver/library version mismatch'
    explanation: 'The driver''s libraries were upgraded on the host while the old kernel module stayed loaded.'
    source: 'nvidia-container-cli, as printed in public reports'
    samples:
      match:
        - 'nvidia-container-cli: initialization error: nvml error: driver/library version mismatch: unknown'
      no_match:
        - 'nvidia-container-cli: initialization error: nvml error: driver not loaded'

  - id: container.driver_too_old
    title: 'The image needs a newer driver'
    role: cause
    cause: driver_mismatch
    fatal: true
    pattern: 'requirement error: unsatisfied condition: (?:cuda|driver|brand)'
    explanation: 'The image''s NVIDIA_REQUIRE_CUDA asks for a CUDA version that the host''s driver does not support.'
    advice:
      - 'Use an image built for the CUDA version that nvidia-smi shows on the host, or have the driver upgraded'
    source: 'nvidia-container-cli, as printed in public reports'
    samples:
      match:
        - 'nvidia-container-cli: requirement error: unsatisfied condition: cuda>=12.4, please update your driver to a newer version, or use an earlier cuda container: unknown'
      no_match:
        - 'NVIDIA_REQUIRE_CUDA=cuda>=12.4'

  - id: container.gpu_lost
    title: 'The container toolkit found a GPU lost'
    role: cause
    cause: gpu_lost
    fatal: true
    pattern: 'nvidia-container-cli: .*nvml error: gpu is lost'
    explanation: 'The driver told the container toolkit that one of the node''s GPUs no longer answers.'
    source: 'nvidia-container-cli, as printed in public reports'
    samples:
      match:
        - 'nvidia-container-cli: detection error: nvml error: gpu is lost: unknown'
      no_match:
        - 'nvidia-container-cli: detection error: nvml error: unknown error'

  - id: container.gpu_query_failed
    title: 'The container toolkit could not query a GPU'
    role: cause
    kind: vague
    cause: device_error
    fatal: true
    pattern: 'nvidia-container-cli: .*(?:nvml error: unknown error|driver (?:rpc )?error: (?:timed out|failed to process request))'
    explanation: 'The driver failed or was too slow while the toolkit listed the GPUs. A GPU may be in a bad state, or persistence mode may be off.'
    advice:
      - text: 'Check the GPUs and the kernel log on the host'
        kind: inspect
        command: 'nvidia-smi; dmesg -T'
    source: 'nvidia-container-cli, as printed in public reports'
    samples:
      match:
        - 'nvidia-container-cli: detection error: nvml error: unknown error: unknown'
        - 'nvidia-container-cli: initialization error: driver rpc error: timed out: unknown'
      no_match:
        - 'nvidia-container-cli: initialization error: nvml error: driver not loaded'

  - id: container.unknown_device
    title: 'The container asked for a GPU that the node lacks'
    role: cause
    cause: device_access
    fatal: true
    pattern:
      - 'nvidia-container-cli: device error: .*unknown device'
      - 'nvidia-container-cli: .*nvml error: insufficient permissions'
    explanation: 'NVIDIA_VISIBLE_DEVICES names a GPU that the driver does not list, or that this user may not open.'
    advice:
      - text: 'Compare the request with the host''s GPUs; restart the device plugin after a MIG or GPU change'
        kind: inspect
        command: 'nvidia-smi -L'
    source: 'nvidia-container-cli, as printed in public reports'
    samples:
      match:
        - 'nvidia-container-cli: device error: 4: unknown device: unknown'
        - 'nvidia-container-cli: initialization error: nvml error: insufficient permissions: unknown'
      no_match:
        - 'NVIDIA_VISIBLE_DEVICES=all'

  - id: container.toolkit_failed
    title: 'The NVIDIA container toolkit failed'
    role: cause
    cause: container_runtime
    fatal: true
    pattern:
      - 'nvidia-container-cli(?:\.real)?: (?:ldcache|mount|container|permission|input|configuration) error: '
      - 'nvidia-container-cli(?:\.real)?: (?:initialization|detection) error: (?:open failed|change root failed|stat failed)'
    unless: 'no space left'
    explanation: 'The hook that puts the driver''s files and devices into the container failed, so the container never started.'
    advice:
      - text: 'Run the toolkit''s own test on the host'
        kind: inspect
        command: 'nvidia-container-cli -k -d /dev/tty info'
      - 'If it says that a file exists, remove the driver libraries that were built into the image'
    source: 'nvidia-container-cli, as printed in public reports'
    samples:
      match:
        - 'nvidia-container-cli: ldcache error: process /sbin/ldconfig failed with error code: 1'
        - 'nvidia-container-cli: mount error: file creation failed: /rootfs/usr/lib/libcuda.so.1: file exists: unknown'
        - 'nvidia-container-cli: initialization error: change root failed: no such file or directory'
      no_match:
        - 'nvidia-container-cli --load-kmods configure --device=all'

  - id: container.no_gpu_runtime
    title: 'The container engine is not set up for GPUs'
    role: cause
    cause: container_runtime
    fatal: true
    pattern:
      - 'could not select device driver "\w*" with capabilities'
      - '[Uu]nknown (?:or invalid )?runtime (?:name:|specified) nvidia'
      - 'no runtime for "nvidia[\w-]*" is configured'
      - 'Command not found: nvidia-container-cli'
    explanation: 'The NVIDIA Container Toolkit is not installed on this node, or the engine was not configured to use it.'
    advice:
      - 'Install the toolkit, run nvidia-ctk runtime configure --runtime=docker (or containerd), and restart the engine'
    source: 'Enroot, conf/hooks/98-nvidia.sh; Docker and containerd, as printed in public reports'
    samples:
      match:
        - 'docker: Error response from daemon: could not select device driver "" with capabilities: [[gpu]].'
        - 'docker: Error response from daemon: unknown or invalid runtime name: nvidia.'
        - 'failed to get sandbox runtime: no runtime for "nvidia" is configured'
        - '[ERROR] Command not found: nvidia-container-cli, see https://github.com/NVIDIA/libnvidia-container'
      no_match:
        - 'Runtimes: io.containerd.runc.v2 nvidia runc'

  - id: container.cdi
    title: 'A CDI device could not be injected'
    role: cause
    cause: container_runtime
    fatal: true
    pattern:
      - 'unresolvable CDI devices \S'
      - 'failed to inject CDI devices'
    explanation: 'The node''s CDI specification is missing, or describes another driver or other GPUs.'
    advice:
      - text: 'Write the specification again on that node'
        command: 'nvidia-ctk cdi generate --output=/etc/cdi/nvidia.yaml'
    source: 'The Container Device Interface library, as printed in public reports'
    samples:
      match:
        - 'Error: setting up CDI devices: unresolvable CDI devices nvidia.com/gpu=all'
        - 'failed to inject CDI devices: failed to stat CDI host device "/dev/nvidia-uvm": no such file or directory'
      no_match:
        - 'Found 9 CDI devices'

  - id: container.bad_command
    title: 'The container''s command cannot run'
    role: cause
    cause: image_incompatible
    fatal: true
    pattern:
      - 'exec: \\?"[^"]+": (?:executable file not found|stat \S+ no such file|permission denied)'
      - 'exec (?:user process caused:? "?|/\S+: )exec format error'
      - 'the image''s architecture \(\w+\) could not run on the host''s'
    explanation: 'The command is not in the image, is not executable, or was built for another processor.'
    advice:
      - 'Check the command''s path and its #! line inside the image, and build the image for the node''s architecture'
    source: 'runc and Apptainer, as printed in public reports'
    samples:
      match:
        - 'OCI runtime create failed: runc create failed: unable to start container process: exec: "python": executable file not found in $PATH: unknown'
        - 'exec /usr/bin/python3: exec format error'
        - 'FATAL:   image targets ''amd64'', the image''s architecture (amd64) could not run on the host''s (arm64)'
      no_match:
        - 'exec python train.py'

  - id: container.start_failed
    title: 'The container could not be started'
    role: cause
    kind: vague
    cause: container_runtime
    fatal: true
    pattern:
      - 'OCI runtime (?:create|start) failed'
      - 'failed to create (?:shim|containerd) task'
      - 'enroot-(?:mount|nsenter|switchroot|unshare): failed to'
      - 'enroot/hooks\.d/\S+ exited with return code'
      - 'container creation failed: '
      - '[Ff]ailed to create user namespace'
    unless: 'nvml error: unknown error|driver (?:rpc )?error'
    explanation: 'The runtime failed before the program ran. The last clause of the message says at which step.'
    advice:
      - 'Check that every mounted path exists on the node, then try the same image on another node'
    source: 'Enroot, src/runtime.sh; runc, containerd and Apptainer, as printed in public reports'
    samples:
      match:
        - 'Error: failed to create containerd task: failed to create shim task: OCI runtime create failed: runc create failed: unable to start container process: error during container init: error mounting "/data" to rootfs'
        - 'enroot-mount: failed to mount: /data at /tmp/enroot/rootfs/data: No such file or directory'
        - '[ERROR] /etc/enroot/hooks.d/98-nvidia.sh exited with return code 1'
        - 'FATAL:   container creation failed: mount /data->/data error: while mounting /data: mount source /data doesn''t exist'
        - 'ERROR  : Failed to create user namespace: user namespace disabled'
      no_match:
        - 'OCI runtime: runc'

  - id: container.image_pull
    title: 'The image could not be fetched'
    role: cause
    cause: image_pull
    fatal: true
    pattern:
      - 'pull access denied for \S'
      - 'manifest for \S+ not found'
      - 'toomanyrequests: '
      - '[Ff]ailed to pull (?:and unpack )?image \\?"'
      - 'is waiting to start: (?:trying and failing to pull image|image can''t be pulled)'
      - 'URL https?://\S+/(?:v2/|token|proxy_auth|jwt/auth)\S* returned error code: \d'
      - '(?:While making image from oci registry|Unable to handle docker://\S+ uri)'
      - 'could not open image /\S+'
    unless: 'no space left|[Dd]isk quota exceeded'
    explanation: 'The image''s name or tag is wrong, the registry refused or throttled the request, or the node cannot reach it.'
    advice:
      - 'Check the name and tag, and the credentials that the node uses for that registry'
    source: 'Enroot, src/common.sh; Docker, the kubelet and Apptainer, as printed in public reports'
    samples:
      match:
        - 'docker: Error response from daemon: pull access denied for trainer, repository does not exist or may require ''docker login'''
        - 'Error response from daemon: manifest for registry.example/trainer:v9 not found: manifest unknown'
        - 'Error response from daemon: toomanyrequests: You have reached your pull rate limit.'
        - 'Failed to pull image "registry.example/trainer:v9": rpc error: code = NotFound'
        - 'Error from server (BadRequest): container "main" in pod "train-0" is waiting to start: trying and failing to pull image'
        - '[ERROR] URL https://registry.example/v2/trainer/manifests/v9 returned error code: 401 Unauthorized'
        - 'FATAL:   Unable to handle docker://registry.example/trainer:v9 uri: failed to get checksum'
        - 'FATAL:   could not open image /data/trainer.sif: failed to retrieve path for /data/trainer.sif'
      no_match:
        - 'Unable to find image ''trainer:v9'' locally'

  - id: container.oom_killed
    title: 'The container ran out of memory'
    role: cause
    cause: host_oom
    fatal: true
    confirms: true
    scheduler: kubernetes
    pattern:
      - '(?:[Rr]eason|[Ss]tatus)"?[:=] *"?OOMKilled\b'
      - '"OOMKilled": true'
      - 'container init was OOM-killed'
    explanation: 'The container reached its limit of host memory, and the kernel killed a process in it. GPU memory is not involved.'
    source: 'Kubernetes, Docker and runc, as printed in public reports'
    samples:
      match:
        - 'Reason:       OOMKilled'
        - '"OOMKilled": true,'
        - 'runc create failed: unable to start container process: container init was OOM-killed (memory limit too low?)'
      no_match:
        - '"OOMKilled": false,'

  - id: container.evicted
    title: 'The pod was evicted'
    role: cause
    kind: ending
    cause: evicted
    fatal: true
    scheduler: kubernetes
    pattern:
      - 'The node was low on resource: \w'
      - 'Pod ephemeral local storage usage exceeds the total limit'
      - 'Usage of EmptyDir volume \S+ exceeds the limit'
      - 'exceeded its local ephemeral storage limit'
    explanation: 'The kubelet ended the pod because the node ran short of memory or disk, or because the pod passed its storage limit.'
    advice:
      - 'Request as much of the named resource as the pod uses, and write checkpoints and caches to a volume'
    source: 'The kubelet, as printed in public reports'
    samples:
      match:
        - 'The node was low on resource: ephemeral-storage. Threshold quantity: 10Gi, available: 8Gi.'
        - 'Pod ephemeral local storage usage exceeds the total limit of containers 20Gi.'
        - 'Usage of EmptyDir volume "cache" exceeds the limit "10Gi".'
        - 'Container main exceeded its local ephemeral storage limit "20Gi".'
      no_match:
        - 'ephemeral-storage: 20Gi'

  - id: container.spot_interruption
    title: 'The cloud took the instance back'
    role: cause
    kind: ending
    cause: preempted
    pattern:
      - '(?i)spot (?:instance )?(?:interruption|termination) (?:notice|warning) (?:was )?(?:received|detected)'
      - '(?i)(?:received|detected) (?:an? )?spot (?:instance )?(?:interruption|termination) (?:notice|warning)'
      - '"action": ?"(?:terminate|stop|hibernate)", ?"time":'
      - 'The actor''s node was preempted'
    unless: '(?i)\b(?:no|not|if|when|until)\b'
    explanation: 'The provider reclaimed a spot or preemptible machine. Nothing is wrong with the program or the hardware.'
    source: 'EC2''s instance-action document, common wordings of scripts that watch it, and Ray, as printed in public reports'
    samples:
      match:
        - 'SPOT INTERRUPTION notice received; saving a checkpoint'
        - 'Received spot termination notice'
        - '{"action": "terminate", "time": "2026-03-11T11:46:00Z"}'
        - 'The actor''s node was preempted: instance reclaimed'
      no_match:
        - 'No spot interruption notice received'
