"""What each release promised still holds. README.md says what to do when one of these fails."""

import json
from pathlib import Path

import pytest
from program import run
from readings import READERS, differences
from specimens import write_specimens
from surface import surface

VERSIONS = sorted(path.parent for path in Path(__file__).parent.glob("*/surface.txt"))
each_version = pytest.mark.parametrize("version", VERSIONS, ids=lambda folder: folder.name)


@pytest.fixture(scope="module")
def todays_surface(tmp_path_factory):
    stored = tmp_path_factory.mktemp("today") / "stored"
    metrics = write_specimens(stored, tmp_path_factory.mktemp("writing"))
    return surface(stored, metrics, tmp_path_factory.mktemp("surface"))


def test_the_first_release_is_among_them():
    assert "0.1.0" in [folder.name for folder in VERSIONS]


@each_version
def test_nothing_of_its_surface_is_removed_renamed_or_retyped(version, todays_surface):
    lost = [fact for fact in (version / "surface.txt").read_text().splitlines() if fact not in todays_surface]
    assert not lost, "no longer true:\n" + "\n".join(lost)


@each_version
def test_its_settings_are_valid(version):
    done = run("config", "check", version / "stored/config.yaml")
    assert (done.returncode, done.stderr) == (0, b"")


@each_version
@pytest.mark.parametrize("thing", READERS)
def test_what_it_stored_opens_whole(version, thing, tmp_path):
    then = json.loads((version / "readings.json").read_text())
    if thing not in then:
        pytest.skip(f"{version.name} stored no {thing}")
    assert differences(then[thing], READERS[thing](version / "stored", tmp_path)) == []


def test_a_reading_may_gain_but_not_lose_or_change():
    then = {"lines": [{"text": "a", "rank": None}], "final": True}
    assert differences(then, {"lines": [{"text": "a", "rank": 1, "pod": "p"}], "final": True, "more": 1}) == []
    assert differences(then, {"lines": [{"rank": None}], "final": 1}) == [
        ".lines[0].text is gone",
        ".final was true, and is 1",
    ]
    assert differences(then, {"lines": [], "final": True}) != []
