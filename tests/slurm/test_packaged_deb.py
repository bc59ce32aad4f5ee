"""The guides, followed on a real Slurm whose hosts have the deb's files. Those are unpacked, and only the bed sees them."""

import re
import subprocess

import pytest
from fake_node import XID_79, wait_for
from markdown_page import Page
from packaged import VERSION, package
from slurm_cluster import Bed, running

ADMIN, ENGINEER = Page("docs/guides/slurm.md"), Page("docs/guides/ml-engineer.md")
DEB = f"inquest_{VERSION}_amd64.deb"

# Slurm gives a hook no variables, so everything has to be at its real path. The overlays are read-only.
MOUNTS = """
for tree in usr etc var/lib; do mount -t overlay overlay -o "lowerdir=$0/files/$tree:/$tree" "/$tree"; done
mount --bind "$0/files/etc/inquest" /etc/inquest
mount --bind "$0/files/var/lib/inquest" /var/lib/inquest
exec "$@"
"""
NVIDIA_SMI = """echo '<?xml version="1.0" ?><nvidia_smi_log><driver_version>570.86.15</driver_version>'
for n in 0 1 2 3; do
  cat <<END
<gpu id="00000000:$((n + 1))A:00.0"><product_name>NVIDIA H100</product_name><minor_number>$n</minor_number>
<uuid>GPU-0000$(hostname | tr -dc 0-9)0$n-2222-3333-4444-555555555555</uuid><processes></processes></gpu>
END
done
echo '</nvidia_smi_log>'"""
SYSTEMCTL = """[ "$1 $2" = "enable --now" ] || exit 1
cd / && setsid -f env -i $(sed -n 's/^ExecStart=//p' "/usr/lib/systemd/system/$3.service") </dev/null >"{logs}/$3" 2>&1"""
# It loses its GPU on gpu02, and finishes elsewhere.
TRAINING = """#!/bin/sh
#SBATCH --gres=gpu:2
for step in $(seq $(($(cat checkpoint || echo 0) + 1)) 40); do
  echo "step $step loss 2.0"
  if [ $step = 20 ]; then echo $step >checkpoint; echo "Saving model checkpoint to out/checkpoint-$step"; fi
  if [ $step = 25 ] && [ $(hostname) = gpu02 ]; then
    while [ ! -e fail ]; do sleep 0.1; done
    echo 'RuntimeError: CUDA error: unspecified launch failure' >&2; exit 1
  fi
done
"""


class Site(Bed):
    def start(self):
        files, self.logs = self.folder / "files", self.folder / "bed/log"
        subprocess.run(["dpkg", "-x", package(DEB), files], check=True, timeout=60)
        for state in (files / "var/lib/inquest", *(node.state for node in self.nodes.values())):
            state.mkdir(parents=True, exist_ok=True)
        for node in self.nodes.values():
            node.port("mlx5_0")
        self.settings = files / "etc/inquest/config.yaml"
        self.add_settings("root: /run/testbed-node/root\n")
        self.script("files/usr/bin/nvidia-smi", NVIDIA_SMI)
        self.script("files/usr/bin/systemctl", SYSTEMCTL.format(logs=self.logs))
        own = f"{self.folder}/$1"
        self.script("on-boot", f"ln -s {own}/root /run/testbed-node/ && mount --bind {own}/state /var/lib/inquest")
        own_mounts = ["unshare", "--mount", "--propagation=private", "sh", "-ec", MOUNTS, self.folder]
        self.bed("up", under=own_mounts, SLURM_TB_ON_BOOT=str(self.folder / "on-boot"))

    def localized(self, text):
        return text.replace("/shared/inquest", str(self.spool)).replace("gpu002", "gpu02")

    def add_settings(self, text):
        # Replaced whole, since a hook may read it at any time.
        self.settings.with_suffix(".new").write_text(self.settings.read_text() + self.localized(text))
        self.settings.with_suffix(".new").replace(self.settings)

    def type(self, text, *by, check=True):
        shell = [
            "env",
            "PATH=/usr/sbin:/usr/bin",
            "KUBECONFIG=/absent",
            "timeout",
            "90",
            "bash",
            "-ec",
            self.localized(text),
        ]
        return self.bed(*(by or ["exec"]), *shell, check=check)

    def follow(self, step, *by):
        """Adds the step's settings, and gives the output of its commands."""
        blocks = [block for block in ADMIN.blocks if block.section == step]
        assert blocks, step
        output = ""
        for block in blocks:
            if block.language == "yaml":
                self.add_settings(block.text)
            elif block.language == "ini":
                self.add_to_slurm_conf(block.text.replace("Interval=300", "Interval=2"))
            else:
                output += self.type(block.text, *by).stdout
        return output

    def add_to_slurm_conf(self, text):
        file = self.folder / "bed/etc/slurm.conf"
        keys = "|".join(re.findall(r"^\w+=", text, re.M))
        file.write_text(re.sub(f"^({keys}).*\n", "", file.read_text(), flags=re.M) + text)


@pytest.fixture
def site():
    with running(Site) as started:
        yield started
        for log in started.logs.glob("inquest-*"):
            print(log.read_text())


def test_from_the_first_check_to_a_failed_job_that_is_diagnosed_and_retried(site):
    node = site.nodes["gpu02"]
    assert "gpus: 4" in site.follow("2. Check a node", "on", "gpu01")
    assert str(site.spool) in site.type("inquest config check").stdout
    site.follow("3. Let the hooks observe")
    site.wait_for_checks(1)
    site.follow("4. Start the agent", "on", "gpu02")

    (site.home / "job.sh").write_text(TRAINING)
    job = site.user("sbatch", "--parsable", "--nodelist=gpu02", "job.sh")
    wait_for((site.home / "checkpoint").exists)
    node.kernel(XID_79)
    (site.home / "fail").touch()
    site.wait_for_end(job)
    site.share(job, "scontrol-job.txt")

    def as_engineer(section):
        lines = ENGINEER.texts_in(section, "sh")[0].replace("slurm/4182", f"slurm/{job}").splitlines()
        return site.type("".join(line + "\n" for line in lines if "slurm/" in line), "user").stdout

    report = as_engineer("Ask the scheduler")
    assert report.startswith("HARDWARE  GPU fell off the bus (confirmed)") and "GPU-00000201-" in report, report
    wait_for(lambda: "Xid 79" in site.type("inquest status").stdout)
    wait_for(lambda: "Xid" in site.type("inquest history", "on", "gpu02", check=False).stdout)
    assert site.drained() == set()
    assert re.search(r"(?s)1 failed\. Source: sacct.*Lost by node.*gpu02", site.follow("5. Find suspects"))

    site.follow("6. Let it act")
    (release,) = (span for span in ADMIN.spans() if span.startswith("inquest release"))
    assert wait_for(site.drained) == {"gpu02"}
    assert site.type(release, check=False).returncode == 4
    node.boot()
    wait_for(lambda: site.type(release, check=False).returncode == 0)
    assert site.drained() == set()

    site.follow("7. Start the server")
    listing = "INQUEST_SERVER_TOKEN_FILE=/etc/inquest/admin.token inquest runs --server http://127.0.0.1:9876"
    wait_for(lambda: "hardware/gpu_lost" in site.type(listing, check=False).stdout)
    assert "RECOVERED" in as_engineer("Retry")
