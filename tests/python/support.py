"""What the Python tests share. PHYSD names the program under test."""
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
PHYSD = os.path.abspath(os.environ.get("PHYSD", REPOSITORY / "build/physd"))
FARM = [sys.executable, str(REPOSITORY / "tools/python/physd-farm")]
PATIENCE = 120  # seconds, after which something has hung

PUSH = {"tool": "body_push", "arguments": {"body": "crate", "impulse": [0, 0, 0]}}
GRID = {"ticks": 60, "actions": [PUSH], "rank_by": {"distance": ["crate", [0, 0.5, 2]]},
        "vary": [{"field": "impulse.z", "from": 0.1, "to": 4000, "count": 7},
                 {"field": "at", "values": [0, 20]}]}


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def start(self, command, **options):
        process = subprocess.Popen(command, text=True, **{"cwd": self.folder, **options})
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def farm(self, command, *arguments, **options):
        return subprocess.run([*FARM, command, "--physd", PHYSD, *map(str, arguments)], cwd=self.folder,
                              text=True, capture_output=True, timeout=PATIENCE, **options)

    def record(self, scene, name):
        subprocess.run([PHYSD, "record", scene, "--ticks", "30", "-o", name], cwd=self.folder, check=True,
                       capture_output=True)
