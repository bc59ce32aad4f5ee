import type { HeldDevice, RunDetails } from "../api";
import type { Report } from "../report";
import { devicePath } from "../shell/address";
import { count, numberRanges } from "../text/quantity";
import { deviceName } from "../text/words";
import { Capped } from "../ui/capped";
import { Link } from "../ui/link";
import { deviceKey, NodeLink } from "./references";

interface Share {
  node: string;
  pods: string[];
  ranks: number[];
  devices: HeldDevice[];
}

/** The blamed node comes first, since most of a large run's are folded away. */
function sharesOf(details: RunDetails, report: Report | null): Share[] {
  const shares = new Map<string, Share>();
  const of = (node: string) => {
    const share = shares.get(node) ?? { node, pods: [], ranks: [], devices: [] };
    shares.set(node, share);
    return share;
  };
  for (const held of details.devices) {
    of(held.node).devices.push(held);
    of(held.node).ranks.push(...held.ranks);
  }
  for (const { node, pod, ranks } of report?.allocation ?? []) {
    if (!node) continue;
    of(node).ranks.push(...ranks);
    if (pod) of(node).pods.push(pod);
  }
  const blamed = (share: Share) => Number(share.node === report?.verdict.node);
  return [...shares.values()].sort((a, b) => blamed(b) - blamed(a));
}

function DeviceChip({ held, blamed }: { held: HeldDevice; blamed: boolean }) {
  const { key, device, ranks } = held;
  const title = [
    deviceName(device),
    key,
    ranks.length > 0 && `rank ${numberRanges(ranks)}`,
    !held.held && "visible to the run, but not held",
    blamed && "named by the verdict",
  ];
  return (
    <Link
      to={devicePath(key)}
      class={`device${blamed ? " blamed" : ""}${held.held ? "" : " visible"}`}
      title={title.filter(Boolean).join(" · ")}
    >
      {device.index ?? deviceName(device)}
    </Link>
  );
}

export function Allocation({ details, report }: { details: RunDetails; report: Report | null }) {
  const shares = sharesOf(details, report);
  const verdict = report?.verdict;
  const faulty = verdict?.domain === "hardware" && verdict.device && deviceKey(details, verdict.node, verdict.device);
  const models = details.devices.map(({ device }) => device.model);
  const summary = [...new Set(models)].flatMap((model) =>
    model ? `${count(models.filter((each) => each === model).length)} × ${model}` : [],
  );
  return (
    <div class="card allocation">
      <div class="card-title">
        <h3>Allocation</h3>
        <span class="minor">{summary.join(", ")}</span>
      </div>
      {shares.length === 0 && <p class="padded muted">No node or device is known.</p>}
      <Capped items={shares} cap={8} noun="nodes" class="rows">
        {({ node, pods, ranks, devices }) => (
          <li key={node}>
            <NodeLink node={node} />
            <span class="minor dotted">
              {ranks.length > 0 && (
                <span>
                  {new Set(ranks).size > 1 ? "ranks" : "rank"} {numberRanges(ranks)}
                </span>
              )}
              {pods.length > 0 && <span>{pods.join(", ")}</span>}
            </span>
            <span class="devices push">
              {devices.map((held) => (
                <DeviceChip key={held.key} held={held} blamed={held.key === faulty} />
              ))}
            </span>
          </li>
        )}
      </Capped>
    </div>
  );
}
