#!/usr/bin/env python3
"""Score `inquest suspects` on simulated fleets, beside counting failures, and time it. Exits 1 if a target is missed.

The method's constants were chosen on seeds below 2000.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
FIRST_SEED = 2001


@dataclass(frozen=True)
class Fleet:
    title: str
    flags: str
    # Precision and recall; with symptoms, and without.
    targets: tuple[tuple[float, float], tuple[float, float]] = ((0, 0), (0, 0))


FLEETS = [
    Fleet("512 nodes", "", ((0.92, 0.65), (0.85, 0.35))),
    Fleet("512 nodes, healthy", "--lemons=0"),
    Fleet("512 nodes, a bad driver", "--lemons=0 --bad-driver"),
    Fleet("64 nodes", "--nodes=64", ((0.92, 0), (0.85, 0))),
]


def simulate(folder: str, *flags: str) -> tuple[bytes, Any]:
    truth = Path(folder, "truth.json")
    lines = subprocess.check_output([sys.executable, ROOT / "tests/tools/simulate_fleet.py", "--truth", truth, *flags])
    return lines, json.loads(truth.read_text())


def suspects_in(inquest: str, lines: bytes) -> Any:
    return json.loads(subprocess.check_output([inquest, "suspects", "--attempts=-", "--format=json"], input=lines))


def score(inquest: str, flags: str, seed: int) -> list[Counter[str]]:
    with tempfile.TemporaryDirectory() as folder:
        lines, truth = simulate(folder, f"--seed={seed}", "--symptoms", *flags.split())
    attempts = [json.loads(line) for line in lines.splitlines()]
    bare = "\n".join(
        json.dumps({key: value for key, value in one.items() if key not in ("symptom", "suspect_node")})
        for one in attempts
    )
    lemons = {lemon["node"] for lemon in truth["lemons"]}
    failures = Counter(node for one in attempts if one["outcome"] == "failed" for node in one["nodes"])
    # The baseline is told how many lemons there are.
    counted = {node for node, _ in failures.most_common(len(lemons))}
    scores = []
    for found in (suspects_in(inquest, lines), suspects_in(inquest, bare.encode())):
        named, leads = ({one["node"] for one in found[kind]} for kind in ("suspects", "leads"))
        drivers = {one["driver"] for one in found["drivers"]}
        scores.append(
            Counter(
                lemons=len(lemons),
                right=len(named & lemons),
                wrong=len(named - lemons),
                led=len((named | leads) & lemons),
                baseline=len(counted & lemons),
                driver=int(truth["bad_driver"] in drivers),
                wrong_driver=len(drivers - {truth["bad_driver"]}),
            )
        )
    return scores


def meets_targets(fleet: Fleet, inquest: str, seeds: int) -> bool:
    with ProcessPoolExecutor() as pool:
        scores = list(pool.map(partial(score, inquest, fleet.flags), range(FIRST_SEED, FIRST_SEED + seeds)))
    is_met = True
    for index, evidence in enumerate(("symptoms", "outcomes alone")):
        total = sum((pair[index] for pair in scores), Counter[str]())
        named, lemons = total["right"] + total["wrong"], total["lemons"]
        text = f"{total['wrong'] / seeds:.2f} false alarms a fleet; the bad driver in {total['driver']}, a good one in {total['wrong_driver']} of {seeds}"
        if lemons:
            precision, recall = total["right"] / named if named else 1, total["right"] / lemons
            text = f"{named} named, precision {precision:.2f}, recall {recall:.2f}, with leads {total['led'] / lemons:.2f}; by failure count {total['baseline'] / lemons:.2f}"
            is_met &= precision >= fleet.targets[index][0] and recall >= fleet.targets[index][1]
        else:
            is_met &= total["wrong"] / seeds < 0.1 and (
                "--bad-driver" not in fleet.flags or total["driver"] >= 0.9 * seeds
            )
        print(f"{fleet.title}, {evidence}: {text}", flush=True)
    return is_met


def is_fast_enough(inquest: str) -> bool:
    seconds_each: list[float] = []
    for flags in ("", "--nodes=1280 --days=120"):
        with tempfile.TemporaryDirectory() as folder:
            lines, _ = simulate(folder, "--symptoms", f"--seed={FIRST_SEED}", *flags.split())
        start = time.perf_counter()
        count = suspects_in(inquest, lines)["attempts"]
        middle = time.perf_counter()
        for line in lines.splitlines():
            json.loads(line)
        print(
            f"{count:,} attempts: {middle - start:.2f} s, {(middle - start) / (time.perf_counter() - middle):.1f} times Python's parsing of them"
        )
        seconds_each.append((middle - start) / count)
    return seconds_each[0] * 65_000 < 2 and seconds_each[1] < 1.5 * seconds_each[0]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inquest", default=str(ROOT / "build/inquest"))
    parser.add_argument("--seeds", type=int, default=50)
    parser.add_argument("--only", choices=("rates", "speed"))
    options = parser.parse_args()
    results = [meets_targets(fleet, options.inquest, options.seeds) for fleet in FLEETS if options.only != "speed"]
    return 0 if (options.only == "rates" or is_fast_enough(options.inquest)) and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
