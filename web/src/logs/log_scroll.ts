import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useStore } from "../data/store";
import { jumps } from "./log_address";
import type { LogWindow } from "./log_window";

export const isAtEnd = (pane: HTMLElement): boolean => pane.scrollHeight - pane.scrollTop - pane.clientHeight < 24;

/** Opens at the cited line, the first match or the end, and holds the reader's place as lines come and go. */
export function useLogScroll(pane: RefObject<HTMLElement | null>, shown: LogWindow | null, following: boolean): void {
  const jump = useStore(jumps);
  const anchors = useRef<{ line: HTMLElement; top: number }[]>([]);

  useLayoutEffect(() => {
    const element = pane.current;
    if (!element) return;
    const kept = anchors.current.find(({ line }) => line.isConnected);
    if (following) element.scrollTop = element.scrollHeight;
    else if (kept) element.scrollTop += kept.line.offsetTop - kept.top;
    const lines = [...element.querySelectorAll<HTMLElement>(".log-line")];
    anchors.current = [...lines.slice(0, 1), ...lines.slice(-1)].map((line) => ({ line, top: line.offsetTop }));
  }, [shown, following]);

  useLayoutEffect(() => {
    const element = pane.current;
    if (!element || !shown) return;
    const focus = element.querySelector<HTMLElement>("[aria-current]");
    if (focus) element.scrollTop = focus.offsetTop - element.clientHeight / 3;
    else element.scrollTop = shown.searched ? 0 : element.scrollHeight;
  }, [shown?.key, jump]);
}
