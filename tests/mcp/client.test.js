// The official MCP client against a real physd, over each transport and in both eras.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import Ajv from 'ajv/dist/2020.js';

import { PHYSD, startDaemon, temporaryRoot } from './daemon.js';

const TOKEN = 'a-token-for-this-test';
const MAIN = 'physd://world/main';
const ERAS = { legacy: {}, modern: { versionNegotiation: { mode: { pin: '2026-07-28' } } } };
const ajv = new Ajv({ allowUnionTypes: true, allErrors: true });

async function startGuardedDaemon(t, flags) {
  const tokenFile = join(temporaryRoot(t), 'tokens');
  writeFileSync(tokenFile, `${TOKEN}\n`);
  return { tokenFile, address: await startDaemon(t, [...flags, '--token-file', tokenFile]) };
}

const TRANSPORTS = {
  stdio: (t, flags) => new StdioClientTransport({ command: PHYSD, args: ['stdio', ...flags] }),
  async bridge(t, flags) {
    const { address, tokenFile } = await startGuardedDaemon(t, flags);
    return new StdioClientTransport({
      command: PHYSD,
      args: ['stdio', '--connect', address, '--token-file', tokenFile],
    });
  },
  async http(t, flags) {
    const { address } = await startGuardedDaemon(t, flags);
    const requestInit = { headers: { Authorization: `Bearer ${TOKEN}` } };
    return new StreamableHTTPClientTransport(new URL(`http://${address}/mcp`), { requestInit });
  },
};

// Runs `body` with a client of a new physd that holds the demo scene.
async function withClient(t, transport, era, flags, body) {
  const client = new Client({ name: 'physd-tests', version: '1' }, ERAS[era]);
  await client.connect(
    await TRANSPORTS[transport](t, ['--scene', 'demo', '--root', temporaryRoot(t), ...flags]),
  );
  try {
    await body(client);
  } finally {
    await client.close();
  }
}

function assertFits(schema, value, what) {
  assert.ok(schema, `${what} has no schema`);
  const validate = ajv.compile(schema);
  assert.ok(
    validate(value),
    `${what}: ${ajv.errorsText(validate.errors)} in ${JSON.stringify(value).slice(0, 2000)}`,
  );
}

async function call(client, name, args = {}, options = {}) {
  const result = await client.callTool({ name, arguments: args }, options);
  assert.ok(!result.isError, `${name}: ${result.content[0]?.text}`);
  if (result.content[0].type === 'image') {
    const [{ data, mimeType }, { text }] = result.content;
    const png = Buffer.from(data, 'base64');
    assert.deepEqual([mimeType, png.toString('latin1', 1, 4)], ['image/png', 'PNG']);
    assert.equal(png.length, JSON.parse(text).bytes);
    assert.equal(result.structuredContent, undefined);
    return JSON.parse(text);
  }
  assert.deepEqual(JSON.parse(result.content[0].text), result.structuredContent);
  return result.structuredContent;
}

// Both the short schemas of tools/list and the full ones of describe must hold.
async function checkExample(client, tool) {
  const {
    example,
    setup = [],
    schema,
    result_schema: resultSchema,
  } = await call(client, 'describe', { topic: tool.name });
  await call(client, 'scene_load', { name: 'demo' });
  for (const step of setup) {
    await call(client, step.tool, step.arguments);
  }
  assertFits(tool.inputSchema, example.arguments, `${tool.name}'s example`);
  assertFits(schema, example.arguments, `${tool.name}'s example`);
  const result = await call(client, tool.name, example.arguments);
  if (tool.name !== 'scene_capture') {
    assertFits(tool.outputSchema, result, `${tool.name}'s result`);
  }
  assertFits(resultSchema, result, `${tool.name}'s result`);
  for (const { key } of (await call(client, 'body_claim')).claims) {
    await call(client, 'body_claim', { key, release: true });
  }
  for (const { world } of (await call(client, 'world_list')).worlds) {
    if (world !== 'main') {
      await call(client, 'world_drop', { world });
    }
  }
}

async function checkEveryTool(client) {
  const { tools } = await client.listTools();
  const overview = await call(client, 'describe');
  assert.deepEqual(
    tools.map((tool) => tool.name),
    overview.tools,
  );
  for (const tool of tools) {
    await checkExample(client, tool);
  }
  const refusal = await client.callTool({ name: 'sim_step', arguments: { ticks: -1 } });
  assert.ok(refusal.isError);
  assert.match(refusal.content[0].text, /ticks/);
  await assert.rejects(client.callTool({ name: 'sim_stpe' }), /sim_step/);
}

async function checkProgressAndCancellation(client) {
  const cubes = Array.from({ length: 2000 }, (_, i) => ({
    shape: 'box',
    size: [1, 1, 1],
    position: [(i % 50) * 2, 0.6 + Math.floor(i / 500) * 1.2, (Math.floor(i / 50) % 10) * 2],
  }));
  const floor = { type: 'static', shape: 'box', size: [900, 1, 900], position: [0, -0.5, 0] };
  await call(client, 'scene_load', {
    scene: { physd: 1, settings: { sleep: false, substeps: 16 }, bodies: [floor, ...cubes] },
  });
  const cancel = new AbortController();
  const options = { signal: cancel.signal, onprogress: () => cancel.abort(new Error('seen enough')) };
  await assert.rejects(call(client, 'sim_step', { ticks: 10000 }, options), /seen enough/);
  const { tick } = await call(client, 'sim_step');
  assert.ok(tick > 1 && tick < 10000, `the step ended at tick ${tick}`);
}

async function checkResources(client, era) {
  const { resources } = await client.listResources();
  assert.ok(resources.some((resource) => resource.uri === MAIN));
  const updated = new Promise((resolve) =>
    client.setNotificationHandler('notifications/resources/updated', resolve),
  );
  if (era === 'modern') {
    await client.listen({ resourceSubscriptions: [MAIN] });
  } else {
    await client.subscribeResource({ uri: MAIN });
  }
  const { hash } = await call(client, 'sim_step');
  assert.equal((await updated).params.uri, MAIN);
  const { contents } = await client.readResource({ uri: MAIN });
  assert.equal(JSON.parse(contents[0].text).hash, hash);
}

for (const transport of Object.keys(TRANSPORTS)) {
  for (const era of Object.keys(ERAS)) {
    test(`${transport}, ${era}`, { timeout: 120_000 }, (t) =>
      withClient(t, transport, era, ['--tools', 'all'], async (client) => {
        assert.match(client.getInstructions(), /sim_step/);
        await t.test('every tool fits its schemas', () => checkEveryTool(client));
        await t.test('progress and cancellation', () => checkProgressAndCancellation(client));
        await t.test('resources and subscriptions', () => checkResources(client, era));
      }),
    );
  }
}

test('the default list of tools suits the hosts', (t) =>
  withClient(t, 'stdio', 'legacy', [], async (client) => {
    const { tools } = await client.listTools();
    assert.ok(tools.length >= 17 && tools.length <= 40, `${tools.length} tools`);
    assert.ok(JSON.stringify(tools).length < 48_000, `${JSON.stringify(tools).length} bytes`);
    assert.ok(client.getInstructions().length <= 2048);
  }));
