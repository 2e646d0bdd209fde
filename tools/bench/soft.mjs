// What one awake soft body costs in physd and in Rapier's npm build, side by side.
// Usage: node soft.mjs PHYSD [FOLDER], where FOLDER has Rapier in its node_modules. Without it, physd runs alone.
import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import { resolve } from "node:path";

const TICK_RATE = 60;
const TICKS = 60; // that are timed
const ROUNDS = 5;
const ROOT = { box: { min: [-0.5, -1, -1], max: [-0.48, 1, 1] } };

// Dropped half a metre, and timed as it falls and lands; or timed once it has settled.
const dropped = (name, soft) => ({ name, soft, height: 1, settle: 0 });
const resting = (name, soft) => ({ name, soft: { stiffness: 1e6, ...soft }, height: 0.5, settle: 60 });
const beam = (solver) => ({
  name: `beam 1e8, ${solver}`, height: 5, settle: 60, mass: 8,
  soft: { size: [2, 0.2, 0.2], resolution: 16, stiffness: 1e8, damping: 1, solver, pins: [{ region: ROOT }] },
});
const SOLVERS = ["constraints", "fem"];
const ROWS = [
  ...[4, 6, 8].map((resolution) => dropped(`box ${resolution}`, { resolution })),
  dropped("box 6, neo_hookean", { model: "neo_hookean" }),
  dropped("box 6, volume", { model: "volume" }),
  dropped("sphere 6", { shape: "sphere" }),
  dropped("balloon 6", { shape: "balloon" }),
  { ...dropped("cloth 12", { shape: "cloth", resolution: 12 }), height: 0.5 },
  dropped("box 6, plastic", { stiffness: 1000, plastic_yield: 0.02 }),
  dropped("box 6, shape_matching", { shape_matching: 20 }),
  dropped("balloon 6, inflation", { shape: "balloon", inflation: 1.5 }),
  { ...dropped("cloth 12, self_contact", { shape: "cloth", resolution: 12, self_contact: true }), height: 0.5 },
  ...SOLVERS.map(beam),
  ...[4, 6, 8].flatMap((resolution) => SOLVERS.map((solver) => resting(`box ${resolution} 1e6, ${solver}`, { resolution, solver }))),
];

const median = (values) => [...values].sort((a, b) => a - b)[values.length >> 1];

function runPhysd(physd, row) {
  const ground = { type: "static", shape: "box", size: [40, 1, 40], position: [0, -0.5, 0] };
  const body = { name: "soft", position: [0, row.height, 0], mass: row.mass, can_sleep: false, soft: row.soft };
  const calls = [
    ["scene_load", { scene: { physd: 1, settings: { tick_rate: TICK_RATE }, bodies: [ground, body] } }],
    ["body_mesh", { body: "soft" }],
    ["sim_step", { ticks: row.settle + TICKS }],
    ["step_cost", {}],
    ["bodyState", { body: "soft" }],
  ];
  const input = calls.map(([method, params], id) => JSON.stringify({ jsonrpc: "2.0", id, method, params })).join("\n");
  const replies = execFileSync(physd, ["stdio"], { input, encoding: "utf8" }).trim().split("\n").map(JSON.parse);
  const failed = replies.find((reply) => reply.error);
  if (failed) {
    throw new Error(`${row.name}: ${failed.error.message}`);
  }
  const [, mesh, , cost, state] = replies.map((reply) => reply.result);
  return { ms: median(cost.recent.slice(-TICKS)), soft: state.soft, mass: state.mass, mesh };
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
    return R.SoftBodyDesc.volumetric(vertices, triangles, x / soft.resolution);
  }
  const counts = soft.size.map((side) => Math.round((steps * side) / x) + 1);
  return R.SoftBodyDesc.cuboid({ x: 0, y: row.height, z: 0 }, { x: x / 2, y: y / 2, z: z / 2 }, ...counts);
}

function runRapier(R, row, ours) {
  const { soft } = ours;
  const world = new R.World({ x: 0, y: -9.81, z: 0 });
  world.timestep = 1 / TICK_RATE;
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
  const times = [];
  for (let tick = 0; tick < row.settle + TICKS; tick++) {
    const start = performance.now();
    world.step();
    times.push(performance.now() - start);
  }
  const result = { ms: median(times.slice(-TICKS)), particles: body.numParticles() };
  world.free();
  return result;
}

const [physd, folder] = process.argv.slice(2);
const R = folder && createRequire(resolve(folder, "index.js"))("@dimforge/rapier3d-simd-compat");
await R?.init();
const print = (name, ...cells) => console.log(name.padEnd(26) + cells.map((cell) => String(cell).padStart(13)).join(""));
console.log(`Soft bodies: milliseconds for a simulated second, from the median tick at ${TICK_RATE} Hz`);
print("body", "particles", "cells", "physd", ...(R ? ["particles", "Rapier", "ratio"] : []));
const costs = new Map();
for (const row of ROWS) {
  const ours = [];
  const theirs = [];
  // A round of the largest finite-element body takes Rapier several seconds.
  for (let round = 0; round < (row.settle > 0 ? 1 : ROUNDS); round++) {
    ours.push(runPhysd(physd, row));
    theirs.push(R ? runRapier(R, row, ours[round]) : {});
  }
  const [own, peer] = [ours, theirs].map((runs) => TICK_RATE * median(runs.map((run) => run.ms)));
  const beside = R ? [theirs[0].particles, peer.toFixed(1), (peer / own).toFixed(1)] : [];
  print(row.name, ours[0].soft.particle_count, ours[0].soft.cell_count, own.toFixed(1), ...beside);
  costs.set(row.name, own);
}
const ratio = costs.get("box 8 1e6, fem") / costs.get("box 8 1e6, constraints");
console.log(`The resolution-8 box costs ${ratio.toFixed(1)} times as much on fem as on constraints.`);
