"""`inquest run` with a state folder of its own, and what it recorded there."""

import json
import subprocess
import tarfile

from program import BINARY, ENVIRONMENT, diagnose, run


class Recorded:
    def __init__(self, folder, **variables):
        self.folder, self.state = folder, folder / "state"
        self.variables = {"INQUEST_STATE_DIR": str(self.state), **variables}

    def run(self, *arguments, env=None, **options):
        return run("run", *arguments, env=self.variables | (env or {}), **options)

    def shell(self, script, *flags, **options):
        return self.run(*flags, "--", "sh", "-c", script, **options)

    def start(self, *arguments, env=None, **options):
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        variables = ENVIRONMENT | self.variables | (env or {})
        return subprocess.Popen([BINARY, "run", *map(str, arguments)], env=variables, **options)

    def ids(self):
        return sorted(path.name for path in (self.state / "runs").iterdir())

    def listed(self, *flags):
        done = run("runs", "--format", "json", *flags, env=self.variables)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)["runs"]

    def report(self, name="last", *flags):
        return diagnose(f"run/{name}", *flags, env=self.variables)

    def saved(self, name="last"):
        """The artifacts of the run's bundle by their source, parsed if they are JSON."""
        bundle = self.folder / "recorded.tar.gz"
        self.report(name, "--bundle", bundle)
        return artifacts_of(bundle)

    def series(self, metric, name="last"):
        """Each with its labels, and `values` as the means in the order of time."""
        found = [series for series in self.saved(name)["usage.json"]["series"] if series["metric"] == metric]
        return [{**series, "values": [point[2] for point in series["points"]]} for series in found]

    def absent(self, name="last"):
        return {entry["what"]: entry["why"] for entry in self.saved(name)["run.json"]["absent"]}


def artifacts_of(bundle):
    with tarfile.open(bundle) as archive:
        manifest = json.load(archive.extractfile("inquest-bundle/manifest.json"))
        texts = {
            entry["source"]: archive.extractfile("inquest-bundle/" + entry["path"]).read().decode()
            for entry in manifest["artifacts"]
        }
    return {source: json.loads(text) if source.endswith(".json") else text for source, text in texts.items()}
