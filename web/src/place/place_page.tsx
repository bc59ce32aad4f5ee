import type { HealthEntry, Place } from "../api";
import { getJson } from "../data/http";
import { useResource } from "../data/resource";
import { NodeIncidents } from "../incidents/related";
import type { Device } from "../report";
import { useRunList } from "../runs/run_list";
import { RunTable } from "../runs/run_table";
import { devicePath, nodePath, runPath } from "../shell/address";
import { usePage } from "../shell/page";
import { plural } from "../text/quantity";
import { ago, moment, seconds } from "../text/time";
import { deviceName, words } from "../text/words";
import type { Tone } from "../ui/badges";
import { Capped } from "../ui/capped";
import { Link } from "../ui/link";
import { Pairs } from "../ui/pairs";
import { Prose } from "../ui/prose";
import { Problem, Unloaded } from "../ui/states";

const TONES: Record<HealthEntry["status"], Tone> = {
  pass: "green",
  warning: "amber",
  could_not_look: "grey",
  fault: "red",
};

function Grade({ entry, dated }: { entry: HealthEntry; dated?: boolean }) {
  return (
    <span class="tag" data-tone={TONES[entry.status]}>
      {words(entry.status)}
      {dated && `, ${ago(seconds(entry.time))}`}
    </span>
  );
}

function History({ place, linkDevices }: { place: Place; linkDevices: boolean }) {
  const nameOf = (key: string) => {
    const known = place.devices.find((each) => each.key === key);
    return known ? deviceName(known.device) : key;
  };
  return (
    <section class="card" aria-label="Health history">
      <h2 class="card-title">Health history</h2>
      {place.history.length === 0 && (
        <p class="padded muted">No check or fault is on record, which does not show that it is healthy.</p>
      )}
      <Capped items={place.history} cap={8} noun="entries" class="rows history">
        {(entry, index) => (
          <li key={index}>
            <Grade entry={entry} />
            <div>
              <p>
                <Prose text={entry.text} />
              </p>
              <p class="minor dotted">
                <time>{moment(seconds(entry.time))}</time>
                {linkDevices && entry.device && <Link to={devicePath(entry.device)}>{nameOf(entry.device)}</Link>}
                {entry.run && <Link to={runPath(entry.run)}>Open the run</Link>}
              </p>
            </div>
          </li>
        )}
      </Capped>
      {place.gap && (
        <p class="card-note minor">
          <Prose text={place.gap} sentence />
        </p>
      )}
    </section>
  );
}

function Devices({ place }: { place: Place }) {
  return (
    <section class="card" aria-label="Devices">
      <h2 class="card-title">Devices</h2>
      {place.devices.length === 0 && <p class="padded muted">No GPU or TPU is known on this node.</p>}
      <Capped items={place.devices} cap={16} noun="devices" class="rows">
        {({ key, device }) => {
          const latest = place.history.find((entry) => entry.device === key);
          return (
            <li key={key}>
              <Link to={devicePath(key)} title={key}>
                {deviceName(device)}
              </Link>
              <span class="minor dotted">
                {device.model && <span>{device.model}</span>}
                {device.pci && <span>{device.pci}</span>}
              </span>
              <span class="push">{latest && <Grade entry={latest} dated />}</span>
            </li>
          );
        }}
      </Capped>
    </section>
  );
}

function Identity({ node, device }: { node: string | null; device: Device }) {
  const { dra, parent_uuid: parent } = device;
  return (
    <section class="card" aria-label="Identity">
      <h2 class="card-title">Identity</h2>
      <Pairs
        layout="down"
        pairs={[
          ["Node", node && <Link to={nodePath(node)}>{node}</Link>],
          ["Model", device.model],
          ["UUID", device.uuid],
          ["PCI address", device.pci],
          ["Driver", device.driver_version],
          ["Part of", parent && <Link to={devicePath(parent)}>{parent}</Link>],
          ["DRA name", dra && [dra.driver, dra.pool, dra.device].filter(Boolean).join("/")],
        ]}
      />
    </section>
  );
}

/** The page of a node, or of one device. */
export function PlacePage({ kind, name }: { kind: "nodes" | "devices"; name: string }) {
  const what = kind === "nodes" ? "node" : "device";
  const request = useResource(
    "place",
    (signal) => getJson<Place>(`${kind}/${encodeURIComponent(name)}`, {}, signal),
    (data) => data !== null,
  );
  const list = useRunList({ [what]: name });
  const place = request.data;
  const device = what === "device" ? place?.devices.find(({ key }) => key === name)?.device : undefined;
  const title = device ? [place?.node, deviceName(device)].filter(Boolean).join(" ") : name;
  usePage(title, !request.loading && !list.loading);
  if (!place) return <Unloaded what={what} request={request} />;
  const faults = place.history.filter(({ status }) => status === "fault").length;
  return (
    <>
      <div class="row wrap page-title">
        <h1>{title}</h1>
        <span class="tag">{words(what)}</span>
        {faults > 0 && (
          <span class="tag" data-tone="red">
            {plural(faults, "fault")} on record
          </span>
        )}
      </div>
      <Problem title="This page may be out of date" request={request} />
      <div class="columns">
        <History place={place} linkDevices={what === "node"} />
        {what === "node" ? <Devices place={place} /> : device && <Identity node={place.node} device={device} />}
      </div>
      {what === "node" && <NodeIncidents node={name} />}
      <section>
        <h2 class="section-title">Runs that used it</h2>
        {!list.data && <Problem title="Could not load the runs" request={list} />}
        {list.data &&
          (list.data.runs.length > 0 ? (
            <RunTable list={list} />
          ) : (
            <p class="card padded muted">No recorded run used this {what}.</p>
          ))}
      </section>
    </>
  );
}
