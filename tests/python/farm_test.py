"""physd-farm on local processes, judged by what physd itself answers."""
import json
import os
import re
import shutil
import signal
import subprocess

from physd import Client
from support import FARM, GRID, PATIENCE, PHYSD, PUSH, REPOSITORY, Case


def results_of(process):
    return [json.loads(line) for line in process.stdout.splitlines()]


class FarmTest(Case):
    def sweep(self, scene, sweep, *options):
        return self.farm("sweep", scene, "-", *options, input=json.dumps(sweep))

    def test_a_sweep_matches_sim_try_in_the_order_of_the_grid(self):
        with Client.spawn("--scene", "demo", program=PHYSD) as client:
            ranked = client.call("sim_try", GRID)["results"]
        (self.folder / "grid.json").write_text("\ufeff" + json.dumps(GRID, indent=1), newline="\r\n")
        run = self.farm("sweep", "demo", "grid.json", "-j", 3)
        self.assertEqual(run.returncode, 0, run.stderr)
        self.assertEqual(len({result["hash"] for result in ranked}), 14)
        for result, expected in zip(results_of(run), sorted(ranked, key=lambda r: r["variant"]), strict=True):
            self.assertEqual({key: result[key] for key in expected}, expected)
        self.assertIn(f"best: variant {ranked[0]['variant']},", run.stderr)
        self.assertEqual(self.sweep("demo", GRID, "-j", 1).stdout, run.stdout)

    def test_a_sweep_may_pass_the_limit_of_sim_try(self):
        axis = {"field": "impulse.x", "from": 0, "to": 1099, "count": 1100}
        results = results_of(self.sweep("demo", {"actions": [PUSH], "vary": [axis]}))
        self.assertEqual([result["values"][0] for result in results], list(range(1100)))

    def test_a_scene_travels_with_the_files_that_it_names(self):
        shutil.copytree(REPOSITORY / "scenes/robots", self.folder / "levels/robots")
        scene = {"robots": [{"path": "robots/arm.urdf"}]}
        scene["expect"] = [{"at_tick": 20, "body": "left_finger", "field": "position.y", "above": 0}]
        (self.folder / "levels/arm.json").write_text(json.dumps(scene))
        with Client.spawn("--scene", self.folder / "levels/arm.json", program=PHYSD) as client:
            expected = client.call("sim_step", ticks=20)["hash"]
        swept = self.sweep("levels/arm.json", {"ticks": 20, "variants": [{"actions": []}]})
        self.assertEqual(results_of(swept)[0]["hash"], expected)
        self.assertEqual(results_of(self.farm("replay", "levels/arm.json"))[0]["hash"], expected)

    def test_a_rig_travels_with_its_files(self):
        scene = json.loads((REPOSITORY / "scenes/ponytail.json").read_text())
        rig = next(body["rig"] for body in scene["bodies"] if "rig" in body)
        (self.folder / "hair.json").write_text(json.dumps(rig["strut"]))
        for name, strut in [("one.json", "hair.json"), ("list.json", ["hair.json"])]:
            rig["strut"] = strut
            (self.folder / name).write_text(json.dumps(scene))
        run = self.farm("replay", "ponytail", "one.json", "list.json")
        self.assertEqual(run.returncode, 0, run.stdout)
        self.assertEqual(len({result["hash"] for result in results_of(run)}), 1)

    def test_a_signal_ends_the_work_under_way_and_leaves_nothing(self):
        stuck = self.folder / "stuck"  # It says when it has work, which it never finishes.
        stuck.write_text(f"""#!/bin/sh
            [ "$1" = --version ] && exec '{PHYSD}' "$1"
            [ "$1" = stdio ] && read -r ping && echo '{{"id":1,"result":{{}}}}' && read -r call
            echo $$ >busy
            exec sleep {2 * PATIENCE}""")
        stuck.chmod(0o755)
        os.mkfifo(self.folder / "busy")
        (self.folder / "tmp").mkdir()
        (self.folder / "grid.json").write_text(json.dumps(GRID))
        for number, work in [(signal.SIGINT, ["sweep", "demo", "grid.json"]),
                             (signal.SIGTERM, ["replay", "demo", "wall"])]:
            farm = self.start([*FARM, *work, "-j", "1", "--physd", stuck], stdout=subprocess.PIPE,
                              env={**os.environ, "TMPDIR": str(self.folder / "tmp")},
                              preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
            child = int((self.folder / "busy").read_text())
            farm.send_signal(number)
            self.assertEqual((farm.wait(PATIENCE), farm.stdout.read()), (128 + number, ""))
            self.assertRaises(ProcessLookupError, os.kill, child, 0)
            self.assertEqual(os.listdir(self.folder / "tmp"), [])

    def test_the_worst_variant_sets_the_exit_status(self):
        remove = {"tool": "body_remove", "arguments": {"body": "crate"}}
        variants = [{"actions": [PUSH]}, {"actions": [remove, {**PUSH, "at": 1}]},
                    {"actions": [{"tool": "body_shove"}]}]
        for status in range(3):
            run = self.sweep("demo", {"ticks": 3, "variants": variants[:status + 1]})
            self.assertEqual(run.returncode, status)
            self.assertEqual(results_of(run)[-1]["status"], ["passed", "failed", "error"][status])

    def test_a_process_that_dies_costs_one_variant(self):
        mortal = self.folder / "mortal"
        mortal.write_text(f"""#!/bin/sh\nsed -u '/fatal/Q' | '{PHYSD}' "$@" | cat\n""")
        mortal.chmod(0o755)
        variants = [{"name": "fatal" if index == 1 else "sound", "actions": []} for index in range(12)]
        run = self.sweep("demo", {"variants": variants}, "-j", 1, "--physd", mortal)
        self.assertEqual([r["variant"] for r in results_of(run) if r["status"] != "passed"], [1])
        self.assertIn("11 passed", run.stderr)

    def test_replays_keep_the_order_of_their_files(self):
        self.record("demo", "demo.rec")
        self.record("catapult", "catapult.rec")
        last_frame = json.loads((self.folder / "demo.rec").read_text().splitlines()[-2])
        run = self.farm("replay", "demo.rec", "catapult.rec")
        self.assertEqual((run.returncode, results_of(run)[0]["hash"]), (0, last_frame["hash"]))
        self.assertEqual(self.farm("replay", "demo.rec", "--scene", "wall", "--tolerance", 0.1).returncode, 1)
        (self.folder / "cut.rec").write_bytes((self.folder / "demo.rec").read_bytes()[:-40])
        run = self.farm("replay", "absent.rec", "cut.rec", "demo.rec")
        self.assertEqual(run.returncode, 2)
        self.assertEqual([(result["file"], result["status"]) for result in results_of(run)],
                         [("absent.rec", "error"), ("cut.rec", "error"), ("demo.rec", "passed")])
        self.assertNotIn("physd-farm-", run.stdout)

    def test_bad_input_is_named(self):
        (self.folder / "broken.json").write_text('{"bodies":\n [}')
        wide = {"field": "at", "from": 0, "to": 1, "count": 5000}
        for scene, sweep, cause in [
                ("demo", '{"ticks":\n,}', "line 2 column 1"),
                ("demo", "\r\n", "is empty"),
                ("demo", json.dumps({**GRID, "tiks": 1}), 'in the sweep: tiks.*"ticks"'),
                ("demo", '{"variants":[{"actions":[{"arguments":{"path":"a.obj"}}]}]}', "names a file"),
                ("demo", '{"ticks":NaN}', "NaN is not"),
                ("demo", '{"ticks":1,"ticks":2}', "repeated"),
                ("demo", '{"ticks":1}', "either variants"),
                ("demo", '{"vary":[{"from":0,"count":3}]}', r"vary\[0\]: give either"),
                ("demo", json.dumps({"vary": [wide, wide]}), "more than 10000000"),
                ("absent.json", json.dumps(GRID), "absent.json: No such file"),
                ("broken.json", json.dumps(GRID), 'line 2, column 3.*"broken.json"')]:
            run = self.farm("sweep", scene, "-", input=sweep)
            self.assertEqual((run.returncode, run.stdout), (2, ""))
            self.assertRegex(run.stderr, cause)

    def test_the_manual_page_has_the_options_of_the_help(self):
        page = (REPOSITORY / "tools/install/physd-farm.1").read_text().replace("\\-", "-")
        text = self.farm("sweep", "--help").stdout + self.farm("replay", "--help").stdout
        self.assertEqual(set(re.findall(r"--[a-z-]+", page)), set(re.findall(r"--[a-z-]+", text)))
