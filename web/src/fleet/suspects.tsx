import { devicePath, nodePath } from "../shell/address";
import { count, plural } from "../text/quantity";
import { day, seconds } from "../text/time";
import { Link } from "../ui/link";
import { Prose } from "../ui/prose";
import type { Comparison, Count, Fleet, Suspect } from "./types";

const MOST_ROWS = 5;

const outOf = ({ attempts, failures }: Count): string =>
  attempts > 0 ? `${count(failures)} of ${count(attempts)}` : "none ran";

function Compared({ heading, table, other }: { heading: string; table: Comparison | null; other: string }) {
  if (!table?.rows.length) return null;
  return (
    <table>
      <thead>
        <tr>
          <th>{heading}</th>
          <th class="number">Failed with it</th>
          <th class="number">Failed {other}</th>
        </tr>
      </thead>
      <tbody>
        {table.rows.slice(0, MOST_ROWS).map((row) => (
          <tr key={row.name}>
            <td>{row.name}</td>
            <td class="number">{outOf(row.with)}</td>
            <td class="number">{outOf(row.without)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Entry({ suspect, isLead }: { suspect: Suspect; isLead: boolean }) {
  const { node, device, driver, since, rivals = [], counts } = suspect;
  const other = driver ? "with others" : "elsewhere";
  return (
    <li class="suspect">
      <p class="row wrap">
        <span class="tag" data-tone={isLead ? "grey" : "violet"}>
          {isLead ? "Lead" : "Suspect"}
        </span>
        <strong>{node ? <Link to={nodePath(node)}>{node}</Link> : `Driver ${driver}`}</strong>
        {device && <Link to={devicePath(device)}>{device}</Link>}
        <span class="muted">
          adds about {plural(Math.round(suspect.added_failures), "failure")}
          {since && `, since ${day(seconds(since))}`}
        </span>
      </p>
      <details>
        <summary class="minor">
          {outOf(counts)} attempts failed, in {count(counts.by_recipe.with_failures)} of{" "}
          {plural(counts.by_recipe.count, "recipe")}.
          {counts.succeeded_elsewhere > 0 && ` ${plural(counts.succeeded_elsewhere, "run")} then succeeded ${other}.`}
          {rivals.length > 0 && ` Or it is ${rivals.slice(0, MOST_ROWS).join(", ")}, which ran with it.`}
        </summary>
        <Compared heading="Recipe" table={counts.by_recipe} other={other} />
        <Compared heading="Driver" table={counts.by_driver} other={other} />
      </details>
    </li>
  );
}

export function Suspects({ fleet }: { fleet: Fleet }) {
  const sure = [...fleet.suspects, ...fleet.devices, ...fleet.drivers];
  return (
    <section class="card" aria-label="Suspects">
      <h2 class="card-title">Suspects</h2>
      {sure.length === 0 && <p class="padded muted">No node, device or driver is a suspect.</p>}
      <ul class="rows">
        {[...sure, ...fleet.leads].map((suspect, index) => (
          <Entry
            key={`${suspect.node} ${suspect.device} ${suspect.driver}`}
            suspect={suspect}
            isLead={index >= sure.length}
          />
        ))}
      </ul>
      <p class="card-note minor">
        <Prose text={["These are statistics, and no proof: nothing is held out for them.", ...fleet.notes].join(" ")} />
      </p>
    </section>
  );
}
