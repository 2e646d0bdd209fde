// The viewer: follows one world, and joins the view, the transport, the plot and the inspector.
import { call, follow, oneAtATime, setToken, Unauthorized, Unreachable } from './daemon.js';
import { Inspector } from './inspector.js';
import { Orbit } from './orbit.js';
import { element, notify, write } from './page.js';
import { Painter } from './painter.js';
import { Plot } from './plot.js';
import { Scene } from './scene.js';
import { along, minus } from './space.js';
import { Transport } from './transport.js';

// In milliseconds.
const POLL_INTERVAL = 1000;
const PANEL_INTERVAL = 150;

// An edit may have no frame of its own, as in a batch, so a running world is fetched whole now and then: at
// most once a poll, and for no more than this share of the time.
const REFETCH_SHARE = 0.05;

// Frames add to the cost of the daemon's ticks, so a larger world is asked for fewer.
const BODIES_PER_TICK = 2000;
const MAX_STREAMED_BODIES = 100000;

const canvas = element('view', HTMLCanvasElement);
const worlds = element('world', HTMLSelectElement);
const login = element('login', HTMLDialogElement);
const plot = new Plot();
const inspector = new Inspector();
const transport = new Transport(track);
const orbit = new Orbit(canvas, repaint, (ray) => choose(scene.pick(orbit.eye, ray)));

let scene = new Scene(new URLSearchParams(location.search).get('world') ?? 'main');
/** @type {Painter | undefined} */
let painter;
/** @type {AbortController | undefined} */
let following;
/** The ticks from one frame to the next, as asked for and as the world's size now calls for. */
const every = { asked: 1, wanted: 1 };
/** @type {number[] | undefined} where the body that the camera keeps up with last was */
let escorted;
/** Of the newest frame. */
let seen = { tick: -1, epoch: -1 };
/** Of the last whole fetch: the tick that it saw, and when the next may come. */
let fetched = { tick: -1, due: 0 };
let wantsWhole = true;
let wantsFraming = true;
let paintPending = false;
let offline = false;

/** @param {unknown} error */
function report(error) {
  if (error instanceof Unauthorized && !login.open) {
    login.showModal();
  }
  offline ||= error instanceof Unreachable;
  if (error instanceof Error && error.name !== 'AbortError') {
    notify(error.message);
  }
}

/** @param {Promise<unknown>} action that the user asked for */
function track(action) {
  notify('');
  action.then(poll).then(refreshScene).catch(report);
}

function escort() {
  const now = scene.poses.get(inspector.name ?? '')?.position;
  if (escorted && now) {
    orbit.target = along(orbit.target, minus(now, escorted), 1);
    escorted = now;
  }
}

function repaint() {
  if (!paintPending) {
    paintPending = true;
    requestAnimationFrame(() => {
      paintPending = false;
      escort();
      plot.paint();
      painter?.paint(scene, orbit, inspector.name);
    });
  }
}

function overlays() {
  const names = [...document.querySelectorAll('#overlays :checked')].map(
    (box) => box.getAttribute('value') ?? '',
  );
  // Trails run history again, which is too much for every frame.
  return names.filter((name) => name !== 'trails' || transport.mode !== 'play');
}

const refreshScene = oneAtATime(async () => {
  const [current, whole, show, { tick }, start] = [scene, wantsWhole, overlays(), seen, performance.now()];
  wantsWhole = false;
  await current.fetch(whole, show).catch((error) => {
    wantsWhole ||= whole;
    throw error;
  });
  if (whole) {
    fetched = { tick, due: start + (performance.now() - start) / REFETCH_SHARE };
  }
  if (whole && wantsFraming && current === scene && scene.focus) {
    wantsFraming = scene.bodies.size === 0;
    orbit.frame(scene.focus);
  }
  repaint();
}, report);

const refreshInspector = oneAtATime(() => inspector.refresh(scene.world), report, PANEL_INTERVAL);

const refreshState = oneAtATime(
  async () => {
    const { world } = scene;
    const { tick, ...state } = await call('world_state', { world });
    if (world === scene.world) {
      // A stream is ahead of any reply, unless its last frames were dropped.
      transport.show({
        ...state,
        tick: state.mode === 'play' || transport.wanted !== undefined ? undefined : tick,
      });
      const { total, awake } = state.bodies;
      every.wanted = Math.max(Math.ceil(total / BODIES_PER_TICK), 1);
      const cut = scene.cut > 0 ? ` (${scene.cut} not drawn)` : '';
      write(
        'counts',
        `${state.mode} · ${total} bodies${cut} · ${awake} awake · ${state.contacts.touching} touching`,
      );
    }
  },
  report,
  PANEL_INTERVAL,
);

/** @param {any} frame of the stream */
function onFrame({ tick, epoch, snapshot, step_cost: cost }) {
  const edited = tick === seen.tick || epoch !== seen.epoch;
  const joinedOrLeft = scene.move(snapshot ?? { full: true, removed: [], bodies: [] });
  wantsFraming ||= epoch !== seen.epoch && tick === 0 && scene.isMostlyNew();
  wantsWhole ||= edited || joinedOrLeft;
  seen = { tick, epoch };
  plot.add({ tick, ...cost });
  transport.show({ tick });
  if (wantsWhole || scene.deforms || scene.lines.length > 0 || overlays().includes('contacts')) {
    refreshScene();
  }
  refreshState();
  refreshInspector();
  repaint();
}

/** @param {string} [name] */
function choose(name) {
  inspector.choose(name);
  escorted = undefined;
  notify('');
  refreshInspector();
  repaint();
}

function startFollowing() {
  following?.abort();
  const controller = (following = new AbortController());
  seen = { tick: -1, epoch: -1 };
  every.asked = every.wanted;
  const topics =
    every.asked * BODIES_PER_TICK > MAX_STREAMED_BODIES ? ['step_cost'] : ['step_cost', 'snapshot'];
  const asked = { world: scene.world, topics, every: every.asked, on_edit: true };
  follow(asked, controller.signal, onFrame)
    .catch(report)
    .finally(() => (following = following === controller ? undefined : following));
}

/** @param {string} world */
function enter(world) {
  scene = new Scene(world);
  wantsWhole = wantsFraming = true;
  plot.costs = [];
  Object.assign(transport, { world, lastTick: 0 });
  history.replaceState(null, '', `?${new URLSearchParams({ world })}`);
  choose();
  startFollowing();
}

// Catches up with what no frame announces: worlds, modes, a daemon that has come back.
const poll = oneAtATime(async () => {
  /** @type {string[]} */
  const names = (await call('world_list')).worlds.map((/** @type {{world: string}} */ { world }) => world);
  if (offline) {
    offline = false;
    notify('');
  }
  if (JSON.stringify(names) !== JSON.stringify([...worlds.options].map((option) => option.value))) {
    worlds.replaceChildren(...names.map((name) => new Option(name, name)));
  }
  if (!names.includes(scene.world)) {
    const gone = scene.world;
    enter(names[0]);
    notify(`There is no world named "${gone}".`);
  }
  worlds.value = scene.world;
  await refreshState();
  const stale = transport.mode !== 'play' && transport.tick !== seen.tick && transport.wanted === undefined;
  if (!following || stale || every.asked !== every.wanted) {
    startFollowing();
  } else if (fetched.tick !== seen.tick && performance.now() > fetched.due) {
    wantsWhole = true;
    refreshScene();
  }
}, report);

/** @type {(id: string, type: string, listener: () => void) => void} */
function on(id, type, listener) {
  element(id, HTMLElement).addEventListener(type, (event) => {
    event.preventDefault();
    listener();
  });
}

on('world', 'change', () => enter(worlds.value));
on('overlays', 'change', refreshScene);
on('search', 'submit', () => choose(element('find', HTMLInputElement).value || undefined));
on('fix', 'click', () => {
  const { fix } = inspector;
  if (fix) {
    track(call(fix.tool, { world: scene.world, ...fix.arguments }));
  }
});
on('frame', 'click', () => {
  if (inspector.bounds) {
    orbit.frame(inspector.bounds);
    orbit.zoom(3);
    escorted = scene.poses.get(inspector.name ?? '')?.position;
    repaint();
  } else {
    wantsWhole = wantsFraming = true;
    refreshScene();
  }
});
on('unlock', 'submit', () => {
  setToken(element('token', HTMLInputElement).value.trim());
  login.close();
  notify('');
  poll();
});

/** @type {Record<string, string>} */
const BUTTON_OF_KEY = { ' ': 'play', ArrowRight: 'step', ArrowLeft: 'back', f: 'frame' };
addEventListener('keydown', (event) => {
  const taken = document.activeElement?.matches(
    event.key === ' ' ? 'input, select, button, summary' : 'input, select',
  );
  if (BUTTON_OF_KEY[event.key] && !taken && !event.ctrlKey && !event.metaKey && !event.altKey) {
    event.preventDefault();
    element(BUTTON_OF_KEY[event.key], HTMLElement).click();
  }
});

// A fragment is never sent to a server. It leaves the address at once, so that a copied link does not carry it.
const givenToken = new URLSearchParams(location.hash.slice(1).replaceAll('+', '%2B')).get('token');
if (givenToken) {
  setToken(givenToken);
  history.replaceState(null, '', location.pathname + location.search);
}

function startPainting() {
  try {
    painter = new Painter(canvas);
    repaint();
  } catch (error) {
    report(error);
  }
}

on('view', 'webglcontextlost', () => (painter = undefined));
on('view', 'webglcontextrestored', startPainting);
new ResizeObserver(repaint).observe(canvas);
transport.world = scene.world;
startPainting();
poll();
setInterval(() => login.open || poll(), POLL_INTERVAL);
