schema: inquest.config/v1
rules: [/etc/inquest/rules]
check: {gpus: 8, timeout: 10s, infiniband_ports: [mlx5_0]}
nodes:
  - {hosts: "gpu[01-04]", check: {gpus: 4}}
  - {feature: h100, hook: {mode: observe}}
