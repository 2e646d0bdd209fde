// A copy of what a world looks like: shapes from scene_geometry, moved by the poses of a stream.
import { call } from './daemon.js';
import { cross, dot, join, minus, turn } from './space.js';

/** @typedef {import('./space.js').Vector} Vector */
/** @typedef {import('./space.js').Pose} Pose */
/**
 * @typedef {{id: string, vertices: Vector[], normals: Vector[], triangles: number[][], two_sided: boolean}} Shape
 * @typedef {Pose & {shape: string, scale: Vector, role: string, color: number[]}} Piece
 * @typedef {Pose & {name: string, deforms: boolean, pieces: Piece[]}} Body
 * @typedef {{from: Vector, to: Vector, color: number[], width: number, through: number}} Line
 * @typedef {{min: Vector, max: Vector}} Box
 */

const MAX_BODIES = 20000;
const MAX_PAGES = 8;
const LIMITS = { max_triangles: 250000, max_lines: 20000 };

export class Scene {
  /** @type {Map<string, Shape>} */
  shapes = new Map();
  /** @type {Map<string, Body>} */
  bodies = new Map();
  /** @type {Map<string, Pose>} */
  poses = new Map();
  /** @type {Line[]} */
  lines = [];
  /** @type {Box | undefined} */
  focus;
  /** How many bodies the limit left out. */
  cut = 0;
  deforms = false;

  /** @param {string} world */
  constructor(world) {
    this.world = world;
  }

  /** @param {{full: boolean, removed: string[], bodies: (Pose & {name: string})[]}} snapshot */
  move({ full, removed, bodies }) {
    const count = this.poses.size;
    if (full) {
      this.poses.clear();
    }
    removed.forEach((name) => this.poses.delete(name));
    bodies.forEach((body) => this.poses.set(body.name, body));
    return removed.length > 0 || this.poses.size !== count;
  }

  /** Whether no more than half of the bodies that have a pose have been fetched, as after a load. */
  isMostlyNew() {
    return 2 * [...this.poses.keys()].filter((name) => this.bodies.has(name)).length <= this.poses.size;
  }

  /**
   * Fetches every body, or only the lines and the bodies that deform.
   * @param {boolean} whole
   * @param {string[]} show
   */
  async fetch(whole, show) {
    const pages = [];
    const known = [...this.shapes.keys()];
    const asked = { world: this.world, show, deforming_only: !whole, ...LIMITS };
    for (let cursor = 0, limit = MAX_BODIES; cursor !== null && limit > 0 && pages.length < MAX_PAGES;) {
      const page = await call('scene_geometry', { ...asked, known, cursor, limit });
      pages.push(page);
      limit -= page.next_cursor - cursor;
      cursor = page.next_cursor;
    }
    if (whole) {
      this.bodies.clear();
      this.focus = pages[0].focus;
    }
    pages.flatMap((page) => page.shapes).forEach((shape) => this.shapes.set(shape.id, shape));
    pages.flatMap((page) => page.bodies).forEach((body) => this.bodies.set(body.name, body));
    this.lines = pages.flatMap((page) => page.lines);
    this.cut = pages.at(-1).next_cursor === null ? 0 : pages[0].total - this.bodies.size;
    const bodies = [...this.bodies.values()];
    this.deforms = bodies.some((body) => body.deforms);
    const used = new Set(bodies.flatMap((body) => body.pieces.map((piece) => piece.shape)));
    this.shapes = new Map([...this.shapes].filter(([id]) => used.has(id)));
  }

  /** Every piece, with its pose in the world. */
  *pieces() {
    for (const body of this.bodies.values()) {
      const pose = this.poses.get(body.name) ?? body;
      for (const piece of body.pieces) {
        yield { name: body.name, piece, pose: join(pose, piece) };
      }
    }
  }

  /**
   * The body that a ray meets. One that is translucent counts only if nothing but scenery is behind it.
   * @param {Vector} origin
   * @param {Vector} direction
   */
  pick(origin, direction) {
    const hits = [];
    for (const { name, piece, pose } of this.pieces()) {
      const back = [...pose.rotation.slice(0, 3), -pose.rotation[3]];
      /** @param {Vector} v */
      const local = (v) => turn(back, v).map((value, axis) => value / piece.scale[axis]);
      const shape = this.shapes.get(piece.shape);
      const distance = shape
        ? castAt(shape, local(minus(origin, pose.position)), local(direction))
        : Infinity;
      if (distance < Infinity) {
        hits.push({ name, piece, distance });
      }
    }
    hits.sort((a, b) => a.distance - b.distance);
    const solid = hits.find(({ piece }) => piece.color[3] === 1);
    return (solid && solid.piece.role !== 'static' ? solid : hits[0])?.name;
  }
}

/**
 * How far along a ray the nearest triangle is, by Möller and Trumbore's test.
 * @param {Shape} shape
 * @param {Vector} origin
 * @param {Vector} direction
 */
function castAt({ vertices, triangles, two_sided: twoSided }, origin, direction) {
  let nearest = Infinity;
  for (const [a, b, c] of triangles) {
    const [first, second] = [minus(vertices[b], vertices[a]), minus(vertices[c], vertices[a])];
    const offset = minus(origin, vertices[a]);
    const [p, q] = [cross(direction, second), cross(offset, first)];
    const facing = dot(first, p);
    const [u, v, distance] = [dot(offset, p) / facing, dot(direction, q) / facing, dot(second, q) / facing];
    if ((twoSided || facing > 0) && u >= 0 && v >= 0 && u + v <= 1 && distance > 0) {
      nearest = Math.min(nearest, distance);
    }
  }
  return nearest;
}
