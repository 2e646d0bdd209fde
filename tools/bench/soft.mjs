// What one awake soft body costs in physd and in Rapier's npm build, side by side, in processor time.
// Usage: node soft.mjs PHYSD [FOLDER], where FOLDER has Rapier in its node_modules. Without it, physd runs alone.
import { spawn } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { createInterface } from "node:readline";

// physd at its default, and Rapier at the rate of the game engine whose tables these are. Both take four
// substeps a tick, so physd takes twice as many in the second that is timed.
const TICK_RATE = 60;
const RAPIER_TICK_RATE = 30;
const ROUNDS = 3; // the quickest counts
const LONG_MS = 500; // Rapier gets no more rounds of a body that takes it longer
const SPEED_GOAL = 3; // at least this many times as fast as Rapier
const FEM_GOAL = 3; // the resolution-8 box on fem costs at most this many times what it does on constraints
const ROOT = { box: { min: [-0.5, -1, -1], max: [-0.48, 1, 1] } };

// Dropped half a metre, and timed as it falls and lands; or timed after a second in which it settles.
const dropped = (name, soft) => ({ name, soft, height: soft.shape === "cloth" ? 0.5 : 1, settle: 0 });
const resting = (name, soft) => ({ name, soft: { stiffness: 1e6, ...soft }, height: 0.5, settle: 1 });
const beam = (solver) => ({
  name: `beam 1e8, ${solver}`, height: 5, settle: 1, mass: 8,
  soft: { size: [2, 0.2, 0.2], resolution: 16, stiffness: 1e8, damping: 1, solver, pins: [{ region: ROOT }] },
});
const SOLVERS = ["constraints", "fem"];
const ROWS = [
  ...[4, 6, 8].map((resolution) => dropped(`box ${resolution}`, { resolution })),
  dropped("box 6, neo_hookean", { model: "neo_hookean" }),
  dropped("box 6, volume", { model: "volume" }),
  dropped("sphere 6", { shape: "sphere" }),
  dropped("balloon 6", { shape: "balloon" }),
  dropped("cloth 12", { shape: "cloth", resolution: 12 }),
  dropped("box 6, plastic", { stiffness: 1000, plastic_yield: 0.02 }),
  dropped("box 6, shape_matching", { shape_matching: 20 }),
  dropped("balloon 6, inflation", { shape: "balloon", inflation: 1.5 }),
  dropped("cloth 12, self_contact", { shape: "cloth", resolution: 12, self_contact: true }),
  ...SOLVERS.map(beam),
  ...[4, 6, 8].flatMap((resolution) => SOLVERS.map((solver) => resting(`box ${resolution} 1e6, ${solver}`, { resolution, solver }))),
];

function startPhysd(path) {
  const child = spawn(path, ["stdio"], { stdio: ["pipe", "pipe", "inherit"] });
  const replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const tasks = `/proc/${child.pid}/task`;
  return {
    async call(method, params) {
      child.stdin.write(JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }) + "\n");
      const reply = JSON.parse((await replies.next()).value);
      if (reply.error) {
        throw new Error(`${method}: ${reply.error.message}`);
      }
      return reply.result;
    },
    // Of the whole daemon, so its protocol, hashing and history count too.
    milliseconds: () => readdirSync(tasks).reduce((sum, task) => sum + parseInt(readFileSync(`${tasks}/${task}/schedstat`, "utf8")) / 1e6, 0),
    stop: () => child.stdin.end(),
  };
}

async function runPhysd(physd, row) {
  const ground = { type: "static", shape: "box", size: [40, 1, 40], position: [0, -0.5, 0] };
  const body = { name: "soft", position: [0, row.height, 0], mass: row.mass, can_sleep: false, soft: row.soft };
  await physd.call("scene_load", { scene: { physd: 1, settings: { tick_rate: TICK_RATE }, bodies: [ground, body] } });
  const mesh = await physd.call("body_mesh", { body: "soft" });
  if (row.settle > 0) {
    await physd.call("sim_step", { ticks: row.settle * TICK_RATE });
  }
  // The kernel counts a thread's time when it stops running, so each reading follows a call that costs little.
  const reading = async () => (await physd.call("step_cost", {}), physd.milliseconds());
  const start = await reading();
  await physd.call("sim_step", { ticks: TICK_RATE });
  const ms = (await reading()) - start;
  const { soft, mass, position, sleeping } = await physd.call("bodyState", { body: "soft" });
  return { ms, soft, mass, mesh, sleeping, particles: soft.particle_count, cells: soft.cell_count, height: position[1] };
}

// The same body by Rapier's own generators, or from physd's surface where it has none alike.
function describeRapier(R, row, { soft, mesh }) {
  const [x, y, z] = soft.size;
  const steps = soft.resolution - 1;
  const vertices = new Float32Array(mesh.vertices.flat());
  const triangles = new Uint32Array(mesh.triangles.flat());
  if (soft.shape === "cloth") {
    const corner = { x: -x / 2, y: row.height, z: -z / 2 };
    return R.SoftBodyDesc.cloth(corner, { x: x / steps, y: 0, z: 0 }, { x: 0, y: 0, z: z / steps }, steps + 1, steps + 1);
  }
  if (soft.shape === "balloon") {
    return R.SoftBodyDesc.sphere({ x: 0, y: row.height, z: 0 }, x / 2, 2);
  }
  if (soft.shape === "sphere") {
    return R.SoftBodyDesc.volumetric(vertices, triangles, x / steps);
  }
  const counts = soft.size.map((side) => Math.round((steps * side) / x) + 1);
  return R.SoftBodyDesc.cuboid({ x: 0, y: row.height, z: 0 }, { x: x / 2, y: y / 2, z: z / 2 }, ...counts);
}

function runRapier(R, row, ours) {
  const { soft } = ours;
  const world = new R.World({ x: 0, y: -9.81, z: 0 });
  world.timestep = 1 / RAPIER_TICK_RATE;
  world.createCollider(R.ColliderDesc.cuboid(20, 0.5, 20).setTranslation(0, -0.5, 0));
  const material = Object.assign(new R.SoftBodyMaterial(), {
    youngModulus: soft.stiffness, poissonRatio: soft.poisson, elasticDampingRatio: soft.damping,
    plasticYield: soft.plastic_yield, plasticCreep: soft.plastic_creep, plasticMax: soft.plastic_max,
  });
  const models = { corotational: "Corotational", neo_hookean: "NeoHookean", volume: "Volume" };
  const description = describeRapier(R, row, ours)
    .setMaterial(material)
    .setMass(ours.mass)
    .setCanSleep(false)
    .setCellModel(R.SoftBodyCellModel[models[soft.model]])
    .setSolver(soft.solver === "fem" ? R.SoftBodySolver.Fem : R.SoftBodySolver.Constraints)
    .setVolumePreservation(soft.shape !== "cloth")
    .setVolumeFactor(soft.inflation)
    .setShapeMatching(soft.shape_matching > 0)
    .setSelfContacts(soft.self_contact);
  const body = world.createSoftBody(description);
  for (let i = 0; i < body.numParticles() && soft.pins.length > 0; i++) {
    body.setParticlePinned(i, body.particlePosition(i).x < ROOT.box.max[0] * soft.size[0]);
  }
  const step = (seconds) => {
    for (let tick = 0; tick < seconds * RAPIER_TICK_RATE; tick++) {
      world.step();
    }
  };
  step(row.settle);
  const start = process.cpuUsage();
  step(1);
  const { user, system } = process.cpuUsage(start);
  const result = {
    ms: (user + system) / 1000, sleeping: body.isSleeping(), particles: body.numParticles(), cells: body.numCells(),
    height: body.centerOfMass().y,
  };
  world.free();
  return result;
}

function quickest(name, runs) {
  if (runs.some((run) => run.sleeping)) {
    throw new Error(`${name} fell asleep`);
  }
  return runs.reduce((best, run) => (run.ms < best.ms ? run : best));
}

const [path, folder] = process.argv.slice(2);
const physd = startPhysd(path);
const R = folder && createRequire(resolve(folder, "index.js"))("@dimforge/rapier3d-simd-compat");
if (R) {
  await R.init();
  // Node optimises WebAssembly as it runs, on other threads.
  for (const row of ROWS.filter((each) => !/box (8|6 1e6)/.test(each.name))) {
    runRapier(R, { ...row, settle: 0 }, await runPhysd(physd, row));
  }
}

const print = (name, ...cells) => console.log(`| ${name.padEnd(24)} |${cells.map((cell) => ` ${String(cell).padStart(11)} |`).join("")}`);
const columns = (run) => [`${run.particles}, ${run.cells}`, run.height.toFixed(2), run.ms.toFixed(1)];
const verdict = (met) => (met ? "met" : "MISSED");
console.log(`Soft bodies: processor milliseconds for a simulated second; physd at ${TICK_RATE} Hz, Rapier at ${RAPIER_TICK_RATE} Hz.`);
console.log("Size is particles and cells, and height is where the centre of mass ends, in m.\n");
const heading = ["Size", "Height", "physd", ...(R ? ["Size", "Height", "Rapier", "As fast", `≥ ${SPEED_GOAL}×`] : [])];
print("Body", ...heading);
print("-".repeat(24), ...heading.map(() => "-".repeat(11)));
const costs = new Map();
for (const row of ROWS) {
  const ours = [];
  const theirs = [];
  for (let round = 0; round < ROUNDS; round++) {
    ours.push(await runPhysd(physd, row));
    if (round === 0 || theirs[0].ms < LONG_MS) {
      theirs.push(R ? runRapier(R, row, ours[round]) : ours[round]);
    }
  }
  const own = quickest(row.name, ours);
  const peer = quickest(row.name, theirs);
  const ratio = peer.ms / own.ms;
  print(row.name, ...columns(own), ...(R ? [...columns(peer), `${ratio.toFixed(1)}×`, verdict(ratio >= SPEED_GOAL)] : []));
  costs.set(row.name, own.ms);
}
physd.stop();
const ratio = costs.get("box 8 1e6, fem") / costs.get("box 8 1e6, constraints");
console.log(`\nThe resolution-8 box costs ${ratio.toFixed(1)}× as much on fem as on constraints: ≤ ${FEM_GOAL}× ${verdict(ratio <= FEM_GOAL)}.`);
