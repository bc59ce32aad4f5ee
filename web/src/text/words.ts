import type { Device, Domain } from "../report";

export const CAUSES: Record<Domain, string[]> = {
  hardware: [
    "gpu_memory",
    "gpu_lost",
    "gpu_link",
    "gpu_hang",
    "gpu_thermal_power",
    "gpu_unhealthy",
    "network_fabric",
    "host_hardware",
    "node_lost",
  ],
  platform: [
    "driver_mismatch",
    "driver_missing",
    "device_access",
    "fabric_manager",
    "container_runtime",
    "device_plugin",
    "image_pull",
    "storage_full",
    "storage_io",
    "network_config",
    "node_config",
    "preempted",
    "evicted",
  ],
  scheduling: [
    "insufficient_gpu",
    "insufficient_memory",
    "insufficient_cpu",
    "placement_rules",
    "volume_zone",
    "quota",
    "claim_unallocatable",
    "admission_denied",
    "queued",
    "time_limit",
  ],
  application: [
    "gpu_oom",
    "host_oom",
    "shm_exhausted",
    "kernel_fault",
    "numerical",
    "collective_mismatch",
    "image_incompatible",
    "exception",
    "cancelled",
  ],
  undetermined: ["collective_timeout", "device_error", "killed", "stalled", "no_evidence"],
  none: ["healthy"],
};

/** Leaves alone a first word that is a name, such as "libnvidia-ml.so.1" or "gpu-004". */
export const capitalised = (text: string): string =>
  text.replace(/^[a-z](?=[a-z]*([ ,:]|$))/, (letter) => letter.toUpperCase());

/** "gpu_oom" is "GPU OOM". */
export function words(name: string): string {
  return capitalised(name.replaceAll("_", " ").replace(/\b(gpu|tpu|cpu|oom|io|shm)\b/g, (word) => word.toUpperCase()));
}

export function deviceName(device: Device): string {
  if (device.index === null) return device.dra?.device ?? device.pci ?? device.uuid ?? "Device";
  return `${/\bTPU/i.test(device.model ?? "") ? "TPU" : "GPU"} ${device.index}`;
}

export function shellLine(command: string[]): string {
  const quoted = (word: string) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  return command.map(quoted).join(" ");
}
