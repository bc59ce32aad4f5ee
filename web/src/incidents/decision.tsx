import { useRef, useState } from "preact/hooks";
import { capitalised } from "../text/words";
import { Icon } from "../ui/icon";
import { usePost } from "./requests";
import type { Incident } from "./types";

/** It asks twice: a decided proposal leaves the list, and a double click would land on the next one. */
export function Decision({ incident: { id, plan_digest: digest, may_decide: allowed } }: { incident: Incident }) {
  const firstShown = useRef(digest);
  const [asked, setAsked] = useState<{ verb: "approve" | "reject"; digest: string } | null>(null);
  const { send, busy, error } = usePost();
  if (!allowed) return <p class="verdict-part minor">You may see this proposal, but not decide on it.</p>;
  const verb = asked?.digest === digest ? asked.verb : null;
  const confirm = async () => {
    await send(`incidents/${encodeURIComponent(id)}/${verb}`, { plan: verb === "approve" ? digest : null });
    setAsked(null);
  };
  const warning =
    error ?? (digest !== firstShown.current && "The plan changed while this page was open. Read it again.");
  return (
    <div class="verdict-part stack">
      {warning && (
        <p class="problem" role="alert" data-tone="amber">
          <Icon name="warning" />
          {capitalised(warning)}
        </p>
      )}
      {verb ? (
        <div class="row wrap">
          <b>{verb === "approve" ? "Carry out this plan?" : "Turn this plan down for good?"}</b>
          <button type="button" class="primary" disabled={busy} onClick={confirm}>
            Yes, {verb}
          </button>
          <button type="button" disabled={busy} onClick={() => setAsked(null)}>
            Cancel
          </button>
        </div>
      ) : (
        <div class="row">
          <button type="button" class="primary" onClick={() => setAsked({ verb: "approve", digest })}>
            Approve
          </button>
          <button type="button" onClick={() => setAsked({ verb: "reject", digest })}>
            Reject
          </button>
        </div>
      )}
    </div>
  );
}
