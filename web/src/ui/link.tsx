import type { ComponentChildren } from "preact";
import { savedPage } from "../data/saved_page";
import { inCluster, navigate } from "../shell/address";

/** False for the clicks that ask for a new tab or window. */
export function isPlainClick(event: MouseEvent): boolean {
  return event.button === 0 && !event.ctrlKey && !event.metaKey && !event.shiftKey && !event.altKey;
}

interface Props {
  to: string;
  class?: string;
  title?: string;
  current?: boolean;
  children: ComponentChildren;
}

/** A link to another page; plain text in a saved file, which has no other pages. */
export function Link({ to, current, ...rest }: Props) {
  if (savedPage) return <span {...rest} />;
  const follow = (event: MouseEvent) => {
    if (!isPlainClick(event)) return;
    event.preventDefault();
    navigate(to);
  };
  return <a href={inCluster(to)} aria-current={current ? "page" : undefined} onClick={follow} {...rest} />;
}
