import { Fragment } from "preact";
import type { LogLine } from "../api";
import { plural } from "../text/quantity";
import { plainText } from "../text/terminal";
import { clock, seconds } from "../text/time";
import { LogLink } from "./log_link";
import type { LogWindow } from "./log_window";

const GRAVE = /\b(\w*Error|ERROR|FATAL|Traceback|Xid)\b/;

function Highlighted({ text, wanted }: { text: string; wanted: string }) {
  if (!wanted) return <>{text}</>;
  const parts = text.split(new RegExp(`(${wanted.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, "i"));
  return <>{parts.map((part, index) => (index % 2 ? <mark key={index}>{part}</mark> : part))}</>;
}

function Line({ line, focused, wanted }: { line: LogLine; focused: boolean; wanted: string }) {
  const text = plainText(line.text);
  return (
    <div class="log-line" data-line={line.line} aria-current={focused ? "location" : undefined}>
      <LogLink source={line.source} line={line.line} class="log-number">
        {line.line}
      </LogLink>
      <time>{line.time && clock(seconds(line.time))}</time>
      <span class={GRAVE.test(text) ? "log-text grave" : "log-text"}>
        <Highlighted text={text} wanted={wanted} />
      </span>
    </div>
  );
}

export function LogLines({ shown, wanted }: { shown: LogWindow; wanted: string }) {
  return (
    <div class={shown.lines.some(({ time }) => time) ? "timed" : undefined}>
      {shown.lines.map((line, index) => {
        const previous = shown.lines[index - 1];
        const skipped = !shown.searched && previous ? line.line - previous.line - 1 : 0;
        return (
          <Fragment key={`${line.line}:${line.source}`}>
            {shown.searched && previous?.source !== line.source && <p class="log-break">{line.source}</p>}
            {skipped > 0 && <p class="log-break">{plural(skipped, "line")} not kept</p>}
            <Line line={line} focused={line.line === shown.focus} wanted={wanted} />
          </Fragment>
        );
      })}
    </div>
  );
}
