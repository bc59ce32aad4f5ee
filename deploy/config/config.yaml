# inquest's settings. It needs none: remove the "#" before a key to set it.
# A value shown here is the default, unless its comment says "for example".
# `man 5 inquest-config` lists every key, and `inquest config check` validates this file.
# Every user's commands read it, so keep secrets in files of their own, named by a token_file key.

# --- Folders

# For example, a site's own rules. The folder must exist.
#rules: [/etc/inquest/rules]
# For example, programs that are not in PATH. Slurm gives hooks no PATH.
#path: [/opt/site/bin]
# For example, a folder that the nodes share with users and the head node. Otherwise /var/lib/inquest/spool.
#spool_dir: /shared/inquest

# --- What a fit node has: inquest check, hook and agent
# `inquest check --print-baseline` prints these for a good node.

# For example, 8 GPUs with 18 links each. Otherwise the node's GRES gives the number of GPUs.
#check.gpus: 8
#check.nvlinks: 18
# For example, two ports that must be active, and their least rate in Gb/s.
#check.infiniband_ports: [mlx5_0, mlx5_1]
#check.infiniband_rate: 400
# For example, mount points that must exist and answer. Otherwise the mounted network file systems.
#check.mounts: [/home, /scratch]
# Paths whose space is checked.
#check.disks: [/, /tmp]
#check.disk_full_percent: 95
# The deadline for the driver, a tool or a mount.
#check.timeout: 10s
# For example, turn a check off, or make it a warning or a fault.
#check.grades: {persistence_daemon: off}
# For example, a check of the site's own, which passes with status 0.
#check.site: [{name: licence, command: [/opt/site/bin/check-licence], timeout: 5s}]
# For example, other expectations for some nodes, by host list or Slurm feature.
#nodes: [{hosts: "dev[01-04]", check: {gpus: 2}}, {feature: h100, check: {gpus: 8}}]

# --- Slurm's hooks

# observe only journals what it would do; act drains faulty nodes.
#hook.mode: observe
# For example, act on these causes alone.
#hook.causes: {gpu_lost: act, gpu_memory: act}
# Reboot a drained node where that cures the fault.
#hook.reboot: false
# Run the vendor's diagnostic in the epilog: never, failed or always.
#hook.deep_check: never
# Leave all draining to NHC.
#hook.nhc: false
# For example, a command to run for each action and refusal.
#notify: [/opt/site/bin/page-the-operator]

# --- Limits on every action

# The share of a partition or pool that inquest may hold out; at least one node.
#limits.held_percent: 10
#limits.actions_per_hour: 20
#limits.retries_per_run: 3

# --- The agent: inquest-agent.service

# Where Prometheus scrapes it, or off.
#agent.listen: 127.0.0.1:9877
# Between checks.
#agent.interval: 30s

# --- The server: inquest-server.service

#serve.listen: 127.0.0.1:9876
# For example, its address as people reach it, for the links in notifications.
#serve.url: https://inquest.example.com:9876
# For example, TLS.
#serve: {tls_certificate: /etc/inquest/tls.crt, tls_key: /etc/inquest/tls.key}
# For example, who may ask it. A scope is read, record, act or report.
#serve.tokens: [{name: operators, scope: act, token_file: /etc/inquest/operators.token}]
# How long runs are kept, and in how much space.
#serve.keep: 30d
#serve.store_megabytes: 10240
# observe only records; propose waits for an approval; act carries plans out.
#policy.mode: observe
# For example, act on these causes alone.
#policy.rules: [{causes: [gpu_lost, gpu_memory], mode: act}]
# For example, where to send each incident.
#notifications.alertmanager_url: http://alertmanager.example.com:9093

# --- Where commands and agents look

# For example, the site's server.
#server.url: https://inquest.example.com:9876
#server.token_file: /etc/inquest/server.token
# For example, DCGM's series and the nodes' logs.
#prometheus.url: http://prometheus.example.com:9090
#loki.url: http://loki.example.com:3100
