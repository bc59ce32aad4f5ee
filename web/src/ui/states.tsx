import type { ComponentChildren } from "preact";
import type { Resource } from "../data/resource";
import { capitalised } from "../text/words";
import { Icon, type IconName } from "./icon";
import { Link } from "./link";

export function Empty({ icon, title, children }: { icon: IconName; title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <span class="empty-icon">
        <Icon name={icon} />
      </span>
      <h2>{title}</h2>
      {children}
    </div>
  );
}

type Request = Pick<Resource<unknown>, "error" | "retry">;

/** Stands in for a page that has no data yet, or will get none. */
export function Unloaded({ what, request }: { what: string; request: Request }) {
  const { error, retry } = request;
  if (!error) return <Skeleton height={320} />;
  const missing = error.status === 404;
  return (
    <Empty icon={missing ? "search" : "warning"} title={missing ? `No such ${what}` : `Could not load the ${what}`}>
      <p role="alert">{capitalised(error.message)}</p>
      {missing ? (
        <Link to="/">Go to the runs</Link>
      ) : (
        <button type="button" onClick={retry}>
          Try again
        </button>
      )}
    </Empty>
  );
}

/** Says that one part failed, while the rest of the page stays. */
export function Problem({ title, request }: { title: string; request: Request }) {
  if (!request.error) return null;
  return (
    <div class="problem" role="alert" data-tone="amber">
      <Icon name="warning" />
      <p>
        <strong>{title}.</strong> {capitalised(request.error.message)}
      </p>
      <button type="button" class="push" onClick={request.retry}>
        Try again
      </button>
    </div>
  );
}

export function Skeleton({ height }: { height: number }) {
  return <div class="skeleton" role="status" aria-label="Loading" style={{ height: `${height}px` }} />;
}
