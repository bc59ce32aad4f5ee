"""`inquest suspects` and `inquest report` from a real Slurm's accounting."""

from fake_node import wait_for


def test_the_accounting_alone_gives_a_nodes_counts_and_the_fleets_losses(cluster):
    script = '[ "$SLURMD_NODENAME" != gpu02 ]'
    jobs = [cluster.submit(script, "--job-name=picky", f"--nodelist={node}") for node in ("gpu01", "gpu02", "gpu02")]
    for job in jobs:
        cluster.wait_for_end(job)

    def row_of_recipe():
        counts = cluster.json("suspects", "--since=2d", "--node=gpu02").get("counts", {})
        rows = [row for row in counts["by_recipe"]["rows"] if row["name"].startswith("user/picky-")]
        return rows and rows[0]["with"]["attempts"] + rows[0]["without"]["attempts"] == 3 and rows[0]

    wait_for(lambda: cluster.json("suspects")["failures"] >= 2)
    row = wait_for(row_of_recipe)
    assert (row["with"]["failures"], row["without"]["failures"]) == (2, 0)
    cluster.root("scontrol", "update", "nodename=gpu01", "state=drain", "reason=a new cable")
    report = cluster.json("report")
    assert (report["source"], report["held"], report["suspects"]) == ("sacct", [], [])
    assert {node["node"]: node["why"] for node in report["nodes"] if node["health"] == "out"} == {
        "gpu01": "a new cable"
    }
    assert report["totals"]["attempts_without_gpu_count"] < report["totals"]["attempts"]
