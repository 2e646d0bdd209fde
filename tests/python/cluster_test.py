"""physd-farm on a real Dask scheduler, whose workers have neither its files nor its code."""
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from support import FARM, GRID, PATIENCE, PHYSD, REPOSITORY, Case

# A worker's physd. While the file `hold` exists, it waits with the job in hand.
GATE = f"""#!/bin/sh
touch working
while [ -e hold ]; do sleep 0.05; done
exec '{PHYSD}' "$@"
"""


class ClusterTest(Case):
    def start_node(self, name, *arguments):
        home = self.folder / name
        home.mkdir()
        (home / "physd").write_text(GATE)
        (home / "physd").chmod(0o755)
        environment = {"PATH": f"{home}:{os.defpath}", "HOME": str(home), "TMPDIR": str(home)}
        return self.start([sys.executable, "-I", Path(__file__).with_name("dask_node.py"), *arguments],
                          cwd=home, env=environment, stdout=subprocess.PIPE, start_new_session=True)

    def start_farm(self, *arguments):
        return self.start([*FARM, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    def await_file(self, name, run):
        deadline = time.monotonic() + PATIENCE
        while not (self.folder / name).exists():
            if run.poll() is not None:
                self.fail(f"physd-farm ended early: {run.stderr.read()}")
            self.assertLess(time.monotonic(), deadline, f"{name} never appeared")
            time.sleep(0.02)

    def test_results_outlive_a_worker_and_a_lost_cluster_is_reported(self):
        scheduler = self.start_node("scheduler")
        address = scheduler.stdout.readline().strip()
        victim, survivor = self.start_node("victim", address), self.start_node("survivor", address)
        for worker in (victim, survivor):
            self.assertIn("127.0.0.1", worker.stdout.readline())
        (self.folder / "level.json").write_bytes((REPOSITORY / "scenes/demo.json").read_bytes())
        (self.folder / "grid.json").write_text(json.dumps(GRID))
        sweep = ["sweep", "level.json", "grid.json"]
        cluster = ["--scheduler", address]

        for worker in ("victim", "survivor"):
            (self.folder / worker / "hold").touch()
        run = self.start_farm(*sweep, *cluster)
        self.await_file("victim/working", run)
        (self.folder / "survivor/hold").unlink()
        os.killpg(victim.pid, signal.SIGKILL)
        output, errors = run.communicate(timeout=PATIENCE)
        self.assertEqual(run.returncode, 0, errors)
        self.assertEqual(len({json.loads(line)["hash"] for line in output.splitlines()}), 14)
        self.assertEqual(output, self.farm(*sweep).stdout)

        self.record("catapult", "catapult.rec")
        replay = ["replay", "catapult.rec", "absent.rec", "level.json"]
        remote = self.farm(*replay, *cluster)
        self.assertEqual(remote.stdout.count('"hash"'), 2, remote.stderr)
        self.assertEqual((remote.returncode, remote.stdout), (2, self.farm(*replay).stdout))

        lacking = self.farm(*sweep, *cluster, "--worker-physd", "absent")
        self.assertEqual(lacking.returncode, 2)
        self.assertIn("on a worker: cannot run absent", lacking.stderr)

        (self.folder / "survivor/hold").touch()
        (self.folder / "survivor/working").unlink()
        run = self.start_farm(*sweep, *cluster, "--wait", "2")
        self.await_file("survivor/working", run)
        os.killpg(survivor.pid, signal.SIGKILL)
        self.assertIn("no worker for 2 s", run.communicate(timeout=PATIENCE)[1])
        self.assertEqual(run.returncode, 2)
