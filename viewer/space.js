// Vectors and rotations, as plain arrays of doubles.

/** @typedef {number[]} Vector */
/** @typedef {{position: Vector, rotation: Vector}} Pose */

/** @type {(a: Vector, b: Vector, share: number) => Vector} */
export const along = (a, b, share) => [a[0] + b[0] * share, a[1] + b[1] * share, a[2] + b[2] * share];

/** @type {(a: Vector, b: Vector) => Vector} */
export const minus = (a, b) => along(a, b, -1);

/** @type {(a: Vector, b: Vector) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(a: Vector, b: Vector) => Vector} */
export const cross = (a, b) => [
  a[1] * b[2] - a[2] * b[1],
  a[2] * b[0] - a[0] * b[2],
  a[0] * b[1] - a[1] * b[0],
];

/** @type {(v: Vector) => Vector} */
export const unit = (v) => along([0, 0, 0], v, 1 / Math.hypot(...v));

/** @type {(rotation: Vector, v: Vector) => Vector} */
export function turn(rotation, v) {
  const half = cross(rotation, v);
  return along(along(v, half, 2 * rotation[3]), cross(rotation, half), 2);
}

/** @type {(outer: Pose, inner: Pose) => Pose} */
export function join(outer, inner) {
  const [a, b] = [outer.rotation, inner.rotation];
  return {
    position: along(outer.position, turn(a, inner.position), 1),
    rotation: [...along(along(cross(a, b), b, a[3]), a, b[3]), a[3] * b[3] - dot(a, b)],
  };
}

/**
 * Right, up and ahead for an upright eye that looks neither straight up nor straight down.
 * @param {Vector} ahead of length 1
 */
export function looking(ahead) {
  const right = unit(cross(ahead, [0, 1, 0]));
  return [right, cross(right, ahead), ahead];
}
