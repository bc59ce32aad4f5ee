import type { ComponentChildren } from "preact";
import { isPlainClick } from "../ui/link";
import { jumpToLog, logAddress } from "./log_address";

interface Props {
  source: string;
  line: number;
  class: string;
  title?: string;
  children: ComponentChildren;
}

export function LogLink({ source, line, ...rest }: Props) {
  const follow = (event: MouseEvent) => {
    if (!isPlainClick(event)) return;
    event.preventDefault();
    jumpToLog({ source, line });
  };
  return <a href={logAddress({ source, line })} onClick={follow} {...rest} />;
}
