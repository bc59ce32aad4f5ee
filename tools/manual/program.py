"""Runs the program with none of this machine's settings."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Program:
    path: Path

    def run(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        environment = {name: value for name, value in os.environ.items() if not name.startswith("INQUEST_")}
        return subprocess.run([self.path, *arguments], capture_output=True, text=True, env=environment, timeout=120)

    def text(self, *arguments: str) -> str:
        done = self.run(*arguments)
        if done.returncode != 0:
            raise RuntimeError(f"inquest {' '.join(arguments)} exited {done.returncode}: {done.stderr}")
        return done.stdout

    def version(self) -> str:
        return self.text("--version").split()[-1]
