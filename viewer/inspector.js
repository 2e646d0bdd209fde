// The panel of the chosen body: its state, and why it is still.
import { call } from './daemon.js';
import { create, element, write } from './page.js';

const UNITS = {
  type: '',
  mass: 'kg',
  position: 'm',
  velocity: 'm/s',
  angular_velocity: 'rad/s',
  rotation: '',
  sleeping: '',
};

/** @type {(value: unknown) => string} */
function show(value) {
  if (typeof value === 'number') {
    return String(Number(value.toFixed(3)));
  }
  return Array.isArray(value) ? value.map(show).join(', ') : String(value);
}

export class Inspector {
  /** @type {string | undefined} */
  name;
  /** @type {import('./scene.js').Box | undefined} */
  bounds;
  /** @type {{tool: string, arguments: object} | undefined} */
  fix;

  /** @param {string} [name] */
  choose(name) {
    this.name = name;
    this.bounds = this.fix = undefined;
    element('hint', HTMLElement).hidden = Boolean(name);
    element('body', HTMLElement).hidden = true;
  }

  /** @param {string} world */
  async refresh(world) {
    const body = this.name;
    if (!body) {
      return;
    }
    const asked = ['bodyState', 'whyStill'].map((tool) => call(tool, { world, body }));
    const [state, why] = await Promise.all(asked).catch((error) => {
      if (error.cause !== 'not_found') {
        throw error;
      }
      // A name that was mistyped deserves a notice, but a body that has left the world does not.
      if (body === this.name) {
        const mistyped = !this.bounds;
        this.choose();
        if (mistyped) {
          throw error;
        }
      }
      return [];
    });
    if (!state || body !== this.name) {
      return;
    }
    this.bounds = state.bounds;
    this.fix = why.fix;
    write('name', body);
    write('reason', why.reason ?? 'moving');
    write('detail', why.detail ?? '');
    write('raw', JSON.stringify(state, null, 1));
    write('fix', why.fix ? `Fix: ${why.fix.tool} ${JSON.stringify(why.fix.arguments)}` : '');
    element('fix', HTMLElement).hidden = !why.fix;
    const rows = Object.entries(UNITS).flatMap(([field, unit]) => [
      create('dt', field.replace('_', ' ')),
      create('dd', `${show(state[field])} ${unit}`),
    ]);
    element('state', HTMLElement).replaceChildren(...rows);
    element('body', HTMLElement).hidden = false;
  }
}
