"""The client, against real physd processes."""
import array
import pickle
import subprocess

from physd import Client, Disconnected, Refused, Timeout
from support import PATIENCE, PHYSD, Case


class ClientTest(Case):
    def spawn(self, *options):
        client = Client.spawn(*options, program=PHYSD, timeout=PATIENCE)
        self.addCleanup(client.close)
        return client

    def serve(self, listen, *options):
        self.daemon = self.start([PHYSD, "serve", "--scene", "demo", "--listen", listen, *options],
                                 stderr=subprocess.PIPE)
        return next(line for line in self.daemon.stderr if "listening on" in line).split()[-1]

    def test_paths_and_arrays_are_sent_as_json(self):
        with Client.spawn("--scene", "demo", "--root", self.folder, program=PHYSD) as client:
            client.call("body_set", body="crate", position=array.array("d", [1, 2, 3]))
            self.assertEqual(client.call("bodyState", body="crate")["position"], [1, 2, 3])
            client.call("scene_save", path=self.folder / "saved.json")
            self.assertTrue((self.folder / "saved.json").is_file())
            self.assertRaisesRegex(TypeError, "a set cannot", client.call, "body_remove", body={"crate"})

    def test_every_transport_gives_the_same_hash(self):
        expected = self.spawn("--scene", "demo").call("sim_step", ticks=50)["hash"]
        for listen in ("127.0.0.1:0", f"unix:{self.folder}/socket"):
            with Client.connect(self.serve(listen)) as client:
                self.assertEqual(client.call("sim_step", {"ticks": 50})["hash"], expected)

    def test_a_refusal_has_kind_and_path(self):
        client = self.spawn("--max-message", "64K")
        with self.assertRaises(Refused) as caught:
            client.call("body_add", bodies=[{"shape": "sphere", "radius": -1}])
        refusal = pickle.loads(pickle.dumps(caught.exception))
        self.assertEqual((refusal.code, refusal.kind, refusal.path), (-32602, "invalid", "bodies[0].radius"))
        self.assertRegex(str(refusal), "^bodies.*got -1")
        with self.assertRaises(Refused) as caught:
            client.call("bodyState", body="x" * 200_000)
        self.assertEqual(caught.exception.kind, "limit")
        self.assertRaises(ValueError, client.call, "sim_step", ticks=float("nan"))
        client.call("body_add", bodies=[{"name": "箱\n", "shape": "sphere", "radius": 1}])
        self.assertEqual(client.call("body_list")["bodies"][0]["name"], "箱\n")

    def test_tokens(self):
        (self.folder / "tokens").write_text("writer-0123456789abcdef\nreader-0123456789abcdef read-only\n")
        address = self.serve("127.0.0.1:0", "--token-file", "tokens")
        self.assertRaises(Refused, Client.connect, address, token="wrong")
        for token in (None, "reader-0123456789abcdef"):
            with Client.connect(address, token=token) as client, self.assertRaises(Refused) as caught:
                client.call("sim_step")
            self.assertEqual(caught.exception.kind, "forbidden")
        with Client.connect(address, token="writer-0123456789abcdef\n") as client:
            self.assertEqual(client.call("sim_step")["tick"], 1)

    def test_streams_keep_their_own_frames(self):
        client = self.spawn("--scene", "demo")
        with client.stream(["snapshot"], every=10, match="crate") as poses:
            with client.stream(["step_cost"], every=15) as costs:
                client.call("sim_step", ticks=30)
                self.assertEqual([frame["tick"] for frame in costs.pending()], [15, 30])
            self.assertIsNone(costs.read())
            self.assertEqual([frame["tick"] for frame in poses.pending()], [10, 20, 30])
            self.assertRaises(Timeout, poses.read, 0.01)
            client.call("sim_control", mode="play")
            self.assertEqual(next(iter(poses))["snapshot"]["bodies"][0]["name"], "crate")

    def test_a_stream_ends_with_its_world(self):
        client = self.spawn()
        client.call("world_create", world="other")
        with client.stream(["events"], world="other") as stream:
            client.call("sim_step", world="other", ticks=2)
            client.call("world_drop", world="other")
            self.assertEqual([frame["tick"] for frame in stream], [1, 2])
            self.assertIn("world", stream.closed)

    def test_a_large_call_passes_a_backlog_of_frames(self):
        address = self.serve(f"unix:{self.folder}/socket")
        with Client.connect(address, timeout=PATIENCE) as slow, Client.connect(address) as other:
            slow.stream(["scan"], scan={"lidar": {"columns": 20_000}})
            other.call("sim_step", ticks=60)
            rays = [[0, 50, 0, 0, -1, 0]] * 200_000
            self.assertEqual(len(slow.call("scene_scan", rays=rays)["distances"]), len(rays))

    def test_a_call_that_times_out_is_cancelled(self):
        client = self.spawn("--scene", "wall", "--max-try-ticks", "20000000")
        client.timeout = 0.05
        self.assertRaises(Timeout, client.call, "sim_try", variants=[{"actions": []}] * 1024, ticks=10_000)
        client.timeout = 30
        self.assertEqual(client.call("sim_step")["tick"], 1)

    def test_failures_name_their_cause(self):
        self.assertRaisesRegex(Disconnected, "no_such_scene", self.spawn, "--scene", "no_such_scene")
        self.assertRaisesRegex(Disconnected, "cannot run", Client.spawn, program=self.folder / "absent")
        self.assertRaisesRegex(Disconnected, "cannot connect", Client.connect, f"unix:{self.folder}/absent")
        self.assertRaisesRegex(ValueError, "HOST:PORT", Client.connect, "7878")
        with Client.connect(self.serve("127.0.0.1:0")) as client:
            self.daemon.kill()
            self.daemon.wait()
            self.assertRaises(Disconnected, client.call, "world_state")
            self.assertRaises(Disconnected, client.call, "world_state")
