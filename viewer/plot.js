// The cost of recent ticks, as bars stacked by stage.
import { create, element, write } from './page.js';

/** @typedef {{tick: number, step_ms: number, stages: Record<string, number>}} Cost */

const BARS = 140;
const COLORS = ['#8d99b3', '#b48cf2', '#4f8ff7', '#35c8e0', '#4cc76a', '#ff9838', '#f2d94e', '#f26a8d'];

export class Plot {
  /** @type {Cost[]} */
  costs = [];
  canvas = element('plot', HTMLCanvasElement);

  /**
   * A tick that is run again replaces the costs from there on.
   * @param {Cost} cost
   */
  add(cost) {
    const earlier = this.costs.filter(({ tick }) => tick < cost.tick).slice(1 - BARS);
    const again = this.costs.filter(({ tick }) => tick === cost.tick);
    this.costs = [...earlier, ...(cost.step_ms > 0 ? [cost] : again)];
  }

  paint() {
    const { canvas, costs } = this;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
    const totals = costs.map((cost) => cost.step_ms).sort((a, b) => a - b);
    // A rare spike runs off the top, so that it does not flatten the rest.
    const top = 1.25 * totals[Math.floor(0.95 * (totals.length - 1))];
    const width = canvas.width / BARS;
    costs.forEach(({ stages }, bar) => {
      let y = canvas.height;
      Object.values(stages).forEach((milliseconds, stage) => {
        const height = (milliseconds / top) * canvas.height;
        y -= height;
        pen.fillStyle = COLORS[stage % COLORS.length];
        pen.fillRect(canvas.width - (costs.length - bar) * width, y, width, height);
      });
    });
    const last = costs.at(-1);
    write('cost-now', last ? `${last.step_ms.toFixed(3)} ms · scale ${top.toPrecision(2)}` : '');
    const legend = element('stages', HTMLElement);
    if (last && !legend.firstChild) {
      Object.keys(last.stages).forEach((name, stage) => {
        const item = legend.appendChild(create('li', name.replaceAll('_', ' ')));
        item.style.setProperty('--swatch', COLORS[stage % COLORS.length]);
      });
    }
  }
}
