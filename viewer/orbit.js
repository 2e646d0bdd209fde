// A camera that circles a point, and the gestures that move it.
import { along, dot, looking, minus } from './space.js';

/** @typedef {import('./space.js').Vector} Vector */

const RADIANS_PER_PIXEL = 0.006;
const ZOOM_PER_PIXEL = 0.0015;
const CLICK_SLACK = 4; // pixels that a click may wander
const FILL = 0.88; // the share of the view that what is framed fills
const STEEPEST = 1.55; // rad

export class Orbit {
  target = [0, 0, 0];
  distance = 10;
  yaw = 0.52;
  pitch = 0.45;
  /** Of the top of the view. */
  slope = Math.tan(0.3);

  /**
   * @param {HTMLElement} surface
   * @param {() => void} onMove
   * @param {(direction: Vector) => void} onClick gets the ray from the eye
   */
  constructor(surface, onMove, onClick) {
    this.surface = surface;
    /** @type {Map<number, {x: number, y: number}>} */
    const pointers = new Map();
    let travel = 0;
    surface.addEventListener('contextmenu', (event) => event.preventDefault());
    surface.addEventListener('pointerdown', (event) => {
      surface.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, event);
      travel = pointers.size > 1 || event.button !== 0 ? Infinity : 0;
    });
    surface.addEventListener('pointermove', (event) => {
      const last = pointers.get(event.pointerId);
      if (last) {
        pointers.set(event.pointerId, event);
        travel += Math.hypot(event.x - last.x, event.y - last.y);
        this.drag(
          event,
          last,
          [...pointers.values()].find((other) => other !== event),
        );
        onMove();
      }
    });
    surface.addEventListener('pointerup', (event) => {
      if (travel <= CLICK_SLACK) {
        onClick(this.ray(event.offsetX, event.offsetY));
      }
    });
    surface.addEventListener('lostpointercapture', (event) => pointers.delete(event.pointerId));
    surface.addEventListener('wheel', (event) => {
      event.preventDefault();
      this.zoom(Math.exp(event.deltaY * ZOOM_PER_PIXEL));
      onMove();
    });
  }

  get axes() {
    const level = Math.cos(this.pitch);
    return looking([-Math.sin(this.yaw) * level, -Math.sin(this.pitch), -Math.cos(this.yaw) * level]);
  }

  get eye() {
    return along(this.target, this.axes[2], -this.distance);
  }

  /** @type {(x: number, y: number) => Vector} */
  ray(x, y) {
    const [right, up, ahead] = this.axes;
    const { clientWidth: width, clientHeight: height } = this.surface;
    const step = (2 * this.slope) / height;
    return along(along(ahead, right, (x - width / 2) * step), up, (height / 2 - y) * step);
  }

  /** @param {number} factor */
  zoom(factor) {
    this.distance = Math.min(Math.max(this.distance * factor, 1e-3), 1e8);
  }

  /**
   * @param {PointerEvent} event
   * @param {{x: number, y: number}} last
   * @param {{x: number, y: number}} [other] a second finger
   */
  drag(event, last, other) {
    const [x, y] = [event.x - last.x, event.y - last.y];
    if (other) {
      const [before, after] = [last, event].map((at) => Math.hypot(at.x - other.x, at.y - other.y) + 1);
      this.zoom(before / after);
    }
    if (other || event.shiftKey || event.buttons !== 1) {
      const [right, up] = this.axes;
      const step = ((other ? 1 : 2) * this.slope * this.distance) / this.surface.clientHeight;
      this.target = along(along(this.target, right, -x * step), up, y * step);
    } else {
      this.yaw -= x * RADIANS_PER_PIXEL;
      this.pitch = Math.min(Math.max(this.pitch + y * RADIANS_PER_PIXEL, -STEEPEST), STEEPEST);
    }
  }

  /** @param {import('./scene.js').Box} box */
  frame({ min, max }) {
    this.target = along(min, minus(max, min), 0.5);
    const { axes, surface } = this;
    const slopes = [(this.slope * surface.clientWidth) / surface.clientHeight, this.slope];
    const distances = [0, 1, 2, 3, 4, 5, 6, 7].flatMap((bits) => {
      const corner = minus(
        min.map((low, axis) => (bits & (1 << axis) ? max[axis] : low)),
        this.target,
      );
      return slopes.map((slope, axis) => Math.abs(dot(corner, axes[axis])) / (FILL * slope) - dot(corner, axes[2]));
    });
    this.distance = Math.max(...distances) || 1;
  }
}
