import { useEffect, useLayoutEffect, useState } from "preact/hooks";

/** Titles the tab, and tells tests and benchmarks through `body[data-drawn]` when the page has been painted. */
export function usePage(title: string, loaded: boolean): { painted: boolean } {
  const [painted, setPainted] = useState(false);
  useEffect(() => {
    document.title = `${title} · inquest`;
  }, [title]);
  useLayoutEffect(() => {
    if (!loaded) return;
    // A frame's callbacks run before its paint, so the second one follows the first paint.
    let frame = requestAnimationFrame(() => {
      frame = requestAnimationFrame(() => {
        document.body.dataset.drawn = "true";
        setPainted(true);
      });
    });
    return () => {
      cancelAnimationFrame(frame);
      delete document.body.dataset.drawn;
    };
  }, [loaded]);
  return { painted };
}
