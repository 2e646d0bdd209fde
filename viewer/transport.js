// Play, pause, step and the timeline.
import { call, oneAtATime } from './daemon.js';
import { element, write } from './page.js';

const MAX_STEP_TICKS = 10000;

export class Transport {
  world = 'main';
  mode = 'edit';
  tick = 0;
  tickRate = 60;
  firstTick = 0;
  /** The end of the timeline. After a rewind, going forward again simulates up to here. */
  lastTick = 0;
  /** @type {number | undefined} the tick that is being sought */
  wanted;
  timeline = element('timeline', HTMLInputElement);
  speed = element('speed', HTMLSelectElement);

  /** @param {(action: Promise<unknown>) => void} track reports on what the user asked for */
  constructor(track) {
    const seek = oneAtATime(
      () => this.travel(),
      (error) => track(Promise.reject(error)),
    );
    /** @param {number} tick */
    const goTo = (tick) => {
      this.wanted = Math.max(tick, this.firstTick);
      track(seek());
    };
    /** @param {string} mode */
    const control = (mode) => {
      const pace = mode === 'play' ? { time_scale: Number(this.speed.value) } : {};
      track(call('sim_control', { world: this.world, mode, ...pace }).then((result) => this.show(result)));
    };
    const actions = {
      play: () => control(this.mode === 'play' ? 'pause' : 'play'),
      stop: () => control('stop'),
      step: () => goTo((this.wanted ?? this.tick) + 1),
      back: () => goTo((this.wanted ?? this.tick) - 1),
    };
    for (const [id, action] of Object.entries(actions)) {
      element(id, HTMLButtonElement).addEventListener('click', action);
    }
    this.timeline.addEventListener('input', () => goTo(this.timeline.valueAsNumber));
    this.speed.addEventListener('change', () => this.mode === 'play' && control('play'));
  }

  async travel() {
    const { world, wanted } = this;
    if (wanted === undefined) {
      return;
    }
    try {
      const { tick } = await (this.mode === 'play'
        ? call('sim_control', { world, mode: 'pause' })
        : call('world_state', { world }));
      // A step from play mode is one tick on from wherever the pause fell.
      const ticks = this.mode === 'play' && wanted > this.lastTick ? 1 : wanted - tick;
      if (ticks !== 0) {
        const result = await (ticks < 0
          ? call('sim_restore', { world, tick: wanted })
          : call('sim_step', { world, ticks: Math.min(ticks, MAX_STEP_TICKS) }));
        this.show({ tick: result.tick, mode: 'pause' });
      }
    } finally {
      this.wanted = this.wanted === wanted ? undefined : this.wanted;
      this.show({});
    }
  }

  /**
   * Takes what a reply or a frame says of the world.
   * @param {{tick?: number, mode?: string, retained?: {first_tick: number} | null, settings?: {tick_rate: number}}} state
   */
  show({ tick = this.tick, mode = this.mode, retained, settings }) {
    Object.assign(this, { tick, mode, tickRate: settings?.tick_rate ?? this.tickRate });
    if (retained !== undefined) {
      this.firstTick = retained?.first_tick ?? tick;
    }
    this.lastTick = mode === 'pause' || this.wanted !== undefined ? Math.max(this.lastTick, tick) : tick;
    Object.assign(this.timeline, { min: this.firstTick, max: this.lastTick, value: this.wanted ?? tick });
    write('play', mode === 'play' ? 'Pause' : 'Play');
    write('tick', String(tick));
    write('seconds', (tick / this.tickRate).toFixed(2));
    element('stop', HTMLButtonElement).disabled = mode === 'edit';
    element('back', HTMLButtonElement).disabled = tick <= this.firstTick;
  }
}
