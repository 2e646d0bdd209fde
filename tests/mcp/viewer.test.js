// The viewer in headless Chromium, against a real physd on loopback. SCREENSHOTS names a folder to keep them in.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';

import { chromium } from 'playwright-core';

import { startDaemon, temporaryRoot } from './daemon.js';

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync('sh', ['-c', 'command -v chromium']).toString().trim(),
  args: ['--disable-quic', '--use-angle=swiftshader', '--enable-unsafe-swiftshader'],
});
after(() => browser.close());

// A page that fails the test if it raises an error, breaks its policy or asks for anything elsewhere.
async function openViewer(t, address, suffix = '') {
  const page = await browser.newPage({ viewport: { width: 1100, height: 640 } });
  const problems = [];
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('console', (line) => /Policy|Trusted|GL_|WebGL: /.test(line.text()) && problems.push(line.text()));
  page.on('request', (request) => new URL(request.url()).host !== address && problems.push(request.url()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(problems, []);
  });
  const response = await page.goto(`http://${address}/${suffix}`);
  assert.match(response.headers()['content-security-policy'], /^default-src 'none'; script-src 'self';/);
  return page;
}

function caller(address, headers = {}) {
  return async (method, params = {}) => {
    const response = await fetch(`http://${address}/mcp`, {
      method: 'POST',
      headers: { 'Content-Type': 'application/json', Accept: 'application/json', ...headers },
      body: JSON.stringify({ jsonrpc: '2.0', id: 1, method, params }),
    });
    const { result, error } = await response.json();
    assert.equal(error, undefined);
    return result;
  };
}

const shows = (page, selector, text) => page.locator(selector, { hasText: text }).waitFor();

// The middle of the view's pixels that have a role's hue, on the page, and how many they are.
async function find(page, role) {
  const clip = await page.locator('#view').boundingBox();
  const png = [...(await page.screenshot({ clip }))];
  return page.evaluate(
    async ([bytes, wanted, { x: left, y: top }]) => {
      const image = await globalThis.createImageBitmap(new Blob([new Uint8Array(bytes)]));
      const pen = new globalThis.OffscreenCanvas(image.width, image.height).getContext('2d');
      pen.drawImage(image, 0, 0);
      const { data } = pen.getImageData(0, 0, image.width, image.height);
      let [x, y, count] = [0, 0, 0];
      for (let i = 0; i < data.length / 4; i++) {
        const [red, green, blue] = data.subarray(4 * i);
        if (
          wanted === 'dynamic' ? red > green + 20 && green > blue + 20 : green > red + 40 && green > blue + 30
        ) {
          [x, y, count] = [x + (i % image.width), y + Math.floor(i / image.width), count + 1];
        }
      }
      return { x: left + x / count, y: top + y / count, count };
    },
    [png, role, clip],
  );
}

// Looks until the view is as wanted, since it is painted a little after a reply.
async function findWhen(page, role, wanted) {
  for (;;) {
    const found = await find(page, role);
    if (wanted(found)) {
      return found;
    }
  }
}

async function keep(page, name) {
  if (process.env.SCREENSHOTS) {
    await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
  }
}

async function drag(page, from, x, y, button) {
  await page.mouse.move(from.x, from.y);
  await page.mouse.down({ button });
  await page.mouse.move(from.x + x, from.y + y);
  await page.mouse.up({ button });
}

test('it steps, plays, rewinds and explains', { timeout: 90_000 }, async (t) => {
  const address = await startDaemon(t, ['--scene', 'demo']);
  const call = caller(address);
  const page = await openViewer(t, address);
  await shows(page, '#counts', 'edit · 14 bodies');
  await page.click('#step');
  await shows(page, '#tick', /^1$/);
  await page.click('#play');
  await shows(page, '#tick', /^[2-9]\d$|\d{3}/);
  await page.click('#play');
  await shows(page, '#counts', 'pause');
  await shows(page, '#cost-now', 'ms');

  const { tick, hash } = await call('sim_step', { ticks: 400 });
  await shows(page, '#tick', new RegExp(`^${tick}$`));
  await page.fill('#find', 'crate');
  await page.press('#find', 'Enter');
  await shows(page, '#reason', 'asleep');
  await page.check('[value=contacts]');
  await page.check('[value=trails]');
  await page.fill('#timeline', String(tick - 390));
  await shows(page, '#tick', new RegExp(`^${tick - 390}$`));
  assert.equal((await call('world_state')).tick, tick - 390);
  await page.fill('#timeline', String(tick));
  await shows(page, '#tick', new RegExp(`^${tick}$`));
  assert.equal((await call('world_state')).hash, hash);
  await page.click('#back');
  await shows(page, '#tick', new RegExp(`^${tick - 1}$`));
  await keep(page, 'demo');
  await page.click('#stop');
  await shows(page, '#reason', 'simulationNotStepping');
});

test('far out, it draws, picks and follows edits, and names stay text', { timeout: 90_000 }, async (t) => {
  const address = await startDaemon(t);
  const call = caller(address);
  const [world, name, far] = ['<i>moon</i> & "co"', '<b>箱</b> &amp;', 500_000];
  const floor = { type: 'static', shape: 'box', size: [900, 1, 900], position: [far, -0.5, far] };
  const crate = { name, shape: 'box', size: [1, 1, 1], position: [far, 0.5, far] };
  await call('world_create', { world });
  await call('scene_load', { world, scene: { physd: 1, bodies: [floor, crate] } });
  const page = await openViewer(t, address);
  await page.selectOption('#world', { label: world });
  const framed = await findWhen(page, 'dynamic', ({ count }) => count > 20_000);
  await page.mouse.click(framed.x, framed.y);
  await shows(page, '#reason', 'simulationNotStepping');
  assert.equal(await page.textContent('#name'), name);
  assert.equal(await page.locator('i, b:not(#reason)').count(), 0);
  await page.click('#fix');
  await shows(page, '#counts', /pause|play/);

  await page.mouse.move(framed.x, framed.y);
  await page.mouse.wheel(0, 800);
  const small = await findWhen(page, 'dynamic', ({ count }) => count > 0 && count < framed.count / 4);
  await drag(page, small, 150, 0, 'right');
  const panned = await findWhen(page, 'dynamic', ({ x }) => Math.abs(x - small.x - 150) < 15);
  await drag(page, panned, Math.PI / 0.006, 0, 'left');
  await findWhen(page, 'dynamic', ({ x }) => x < small.x - 100);
  await call('body_set', { world, body: name, type: 'kinematic' });
  await findWhen(page, 'kinematic', ({ count }) => count > 500);
  await page.click('#frame');
  const escorted = await findWhen(page, 'kinematic', ({ x }) => Math.abs(x - framed.x) < 15);
  await call('body_set', { world, body: name, position: [far + 30, 0.5, far] });
  await shows(page, '#state', '500030');
  assert.ok(Math.abs((await find(page, 'kinematic')).x - escorted.x) < 2);
  await keep(page, 'far');

  await call('body_remove', { world, body: name });
  await page.locator('#hint').waitFor();
  assert.equal(await page.textContent('#notice'), '');
  await page.fill('#find', '<b>gone</b>');
  await page.press('#find', 'Enter');
  await shows(page, '#notice', 'no body is named "<b>gone</b>"');

  await call('world_drop', { world });
  await shows(page, '#notice', `There is no world named "${world}"`);
  await shows(page, '#counts', '0 bodies');
});

test('it asks for a token, or takes one from the address', { timeout: 90_000 }, async (t) => {
  const [token, tokenFile] = ['a+token/for-this-test', join(temporaryRoot(t), 'tokens')];
  writeFileSync(tokenFile, `${token}\na-token-that-only-watches read-only\n`);
  const address = await startDaemon(t, ['--scene', 'truck', '--token-file', tokenFile]);
  const page = await openViewer(t, address);
  await page.fill('#token', 'not-the-right-token');
  await page.press('#token', 'Enter');
  await shows(page, '#notice', 'refused that token');
  await page.fill('#token', token);
  await page.press('#token', 'Enter');
  await page.check('[value=wheels]');
  await caller(address, { Authorization: `Bearer ${token}` })('sim_step', { ticks: 150 });
  await shows(page, '#tick', /^150$/);
  await keep(page, 'truck');

  const linked = await openViewer(t, address, `#token=${token}`);
  await shows(linked, '#counts', '4 bodies');
  assert.equal(linked.url(), `http://${address}/`);
  await linked.reload();
  await shows(linked, '#counts', '4 bodies');

  const watching = await openViewer(t, address, '#token=a-token-that-only-watches');
  await shows(watching, '#tick', /^150$/);
  await watching.click('#back');
  await shows(watching, '#notice', 'may only read');
  await page.click('#step');
  await shows(watching, '#tick', /^151$/);
});
