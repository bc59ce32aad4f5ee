import type { RunDetails } from "../api";
import { LogLink } from "../logs/log_link";
import type { Cited, Device } from "../report";
import { devicePath, nodePath } from "../shell/address";
import { deviceName } from "../text/words";
import { Link } from "../ui/link";

const LONGEST_CITATION = 40;

/** A source and line, which opens the log there if the run has that log. */
export function Citation({ cited: { source, line }, details }: { cited: Cited; details: RunDetails }) {
  if (!source) return null;
  const title = line ? `${source}:${line}` : source;
  const text = title.length > LONGEST_CITATION ? `…${title.slice(1 - LONGEST_CITATION)}` : title;
  if (!details.logs.some((log) => log.source === source))
    return (
      <span class="citation" title={title}>
        {text}
      </span>
    );
  return (
    <LogLink source={source} line={line ?? 1} class="citation" title={title}>
      {text}
    </LogLink>
  );
}

export function NodeLink({ node }: { node: string }) {
  return <Link to={nodePath(node)}>{node}</Link>;
}

export function deviceKey(details: RunDetails, node: string | null, device: Device): string | null {
  const held = details.devices.find((each) =>
    device.uuid ? each.device.uuid === device.uuid : each.node === node && device.pci && each.device.pci === device.pci,
  );
  return held?.key ?? device.uuid;
}

export function DeviceLink({ details, node, device }: { details: RunDetails; node: string | null; device: Device }) {
  const key = deviceKey(details, node, device);
  return key ? (
    <Link to={devicePath(key)} title={key}>
      {deviceName(device)}
    </Link>
  ) : (
    <span>{deviceName(device)}</span>
  );
}
