import { useAddress } from "../shell/address";
import { usePage } from "../shell/page";
import { count } from "../text/quantity";
import { Command } from "../ui/command";
import { Empty, Problem, Unloaded } from "../ui/states";
import { clearFilters, FilterBar, filtersIn } from "./filter_bar";
import { useRunList } from "./run_list";
import { RunTable } from "./run_table";

function NoRuns({ filtered }: { filtered: boolean }) {
  return filtered ? (
    <Empty icon="search" title="No run matches">
      <p>Try fewer words, or a longer time.</p>
      <button type="button" onClick={clearFilters}>
        Clear the filters
      </button>
    </Empty>
  ) : (
    <Empty icon="pulse" title="No runs yet">
      <p>
        Put <code>inquest run</code> before a command, and it appears here as it starts.
      </p>
      <Command text="inquest run -- python train.py" />
      <p>
        To look around first, try <code>inquest serve --demo</code>
      </p>
    </Empty>
  );
}

export function RunsPage() {
  const filters = filtersIn(useAddress().searchParams);
  const list = useRunList(filters);
  const runs = list.data?.runs;
  usePage("Runs", !list.loading);
  return (
    <>
      <div class="row page-title">
        <h1>Runs</h1>
        {runs && (
          <span class="tag">
            {count(runs.length)}
            {list.data?.next && "+"}
          </span>
        )}
        {runs && !list.error && <span class="live push">Live</span>}
      </div>
      <FilterBar filters={filters} runs={runs ?? []} />
      {runs && <Problem title="This list may be out of date" request={list} />}
      {!runs ? (
        <Unloaded what="runs" request={list} />
      ) : runs.length > 0 ? (
        <RunTable list={list} />
      ) : (
        !list.loading && <NoRuns filtered={Object.keys(filters).length > 0} />
      )}
    </>
  );
}
