import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { RunDetails } from "../api";
import { POLL_MILLISECONDS } from "../data/resource";
import { isSearch, type LogQuery, type RunSource } from "../data/run_source";
import { count } from "../text/quantity";
import { moment } from "../text/time";
import { Problem } from "../ui/states";
import { jumpToLog } from "./log_address";
import { LogControls } from "./log_controls";
import { LogLines } from "./log_lines";
import { isAtEnd, useLogScroll } from "./log_scroll";
import { type LogWindow, useLogWindow } from "./log_window";

interface Props {
  run: RunSource;
  details: RunDetails;
  query: LogQuery;
  live: boolean;
}

function caption(shown: LogWindow, query: LogQuery): string {
  const [first, last] = [shown.lines[0], shown.lines.at(-1)];
  if (shown.searched) {
    const matches = shown.lines.length;
    return `${count(matches)}${shown.hasLater ? "+" : ""} matching ${matches === 1 ? "line" : "lines"}`;
  }
  if (!first || !last) return "";
  return `Lines ${count(first.line)}–${count(last.line)}${query.time ? `, around ${moment(query.time)}` : ""}`;
}

/** Calls `action` every few seconds while `live`, and once more after, for the run's last lines. */
function usePolling(live: boolean, action: () => void): void {
  const latest = useRef({ live, action });
  latest.current = { live, action };
  useEffect(() => {
    let wasLive = live;
    const timer = setInterval(() => {
      if (document.hidden) return;
      if (latest.current.live || wasLive) latest.current.action();
      wasLive = latest.current.live;
    }, POLL_MILLISECONDS);
    return () => clearInterval(timer);
  }, []);
}

function LogReader({ run, details, query, live }: Props) {
  const pane = useRef<HTMLDivElement>(null);
  const log = useLogWindow(run, query);
  const { shown } = log;
  const [atEnd, setAtEnd] = useState(true);
  const following = atEnd && !isSearch(query) && !query.line && !query.time && !shown?.hasLater;
  const reading = shown?.lines[0]?.source ?? details.logs[0]?.source ?? "";
  const lines = useMemo(() => shown && <LogLines shown={shown} wanted={query.q ?? ""} />, [shown]);
  useLogScroll(pane, shown, following);
  usePolling(live, () => following && log.catchUp());

  const toEnd = () => {
    jumpToLog({ source: query.source });
    if (shown?.hasLater && !shown.searched) log.retry();
    setAtEnd(true);
  };
  return (
    <div class="card" aria-busy={log.loading}>
      <search class="row wrap log-controls">
        <LogControls details={details} query={query} reading={reading} />
        <span class="minor push" role="status">
          {shown && caption(shown, query)}
        </span>
        {live && following ? (
          <span class="live">Following</span>
        ) : (
          <button type="button" disabled={following} onClick={toEnd}>
            {live ? "Follow" : "Go to the end"}
          </button>
        )}
      </search>
      <Problem title="Could not read the log" request={log} />
      <div ref={pane} class="log-pane" onScroll={(event) => setAtEnd(isAtEnd(event.currentTarget))}>
        {shown?.hasEarlier && (
          <button
            type="button"
            class="more"
            onClick={() => {
              setAtEnd(false);
              log.earlier();
            }}
          >
            Earlier lines
          </button>
        )}
        {lines}
        {shown?.lines.length === 0 && (
          <p class="log-empty">{shown.searched ? "No line matches." : "There are no lines here."}</p>
        )}
        {shown?.hasLater && (
          <button type="button" class="more" onClick={log.later}>
            {shown.searched ? "More matches" : "Later lines"}
          </button>
        )}
      </div>
    </div>
  );
}

export function LogPanel(props: Props) {
  return (
    <section id="logs">
      <div class="row section-title">
        <h2>Logs</h2>
        {!props.run.pagesLogs && (
          <span class="minor">This file keeps each log's end, and the lines around each citation.</span>
        )}
      </div>
      {props.details.logs.length > 0 ? (
        <LogReader {...props} />
      ) : (
        <p class="card padded muted">{props.live ? "The run has no output yet." : "No output of this run was kept."}</p>
      )}
    </section>
  );
}
