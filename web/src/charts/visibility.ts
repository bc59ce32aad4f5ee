import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

const MARGIN_PIXELS = 300;

export function useNearViewport(element: RefObject<HTMLElement | null>): boolean {
  const [near, setNear] = useState(false);
  useLayoutEffect(() => {
    if (!element.current) return;
    // The observer first reports a frame later, which would paint empty charts.
    const { top, bottom } = element.current.getBoundingClientRect();
    setNear(top < innerHeight + MARGIN_PIXELS && bottom > -MARGIN_PIXELS);
    const observer = new IntersectionObserver((entries) => setNear(entries.at(-1)?.isIntersecting ?? false), {
      rootMargin: `${MARGIN_PIXELS}px`,
    });
    observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  return near;
}

export function useSize(element: RefObject<HTMLElement | null>): { width: number; height: number } {
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const target = element.current;
    if (!target) return;
    const measure = () => {
      const { clientWidth: width, clientHeight: height } = target;
      setSize((old) => (old.width === width && old.height === height ? old : { width, height }));
    };
    measure();
    const observer = new ResizeObserver(measure);
    observer.observe(target);
    return () => observer.disconnect();
  }, []);
  return size;
}
