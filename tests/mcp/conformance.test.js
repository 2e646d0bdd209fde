// The scenarios of MCP's conformance suite that apply to a server without the suite's fixtures.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';

import { startDaemon, temporaryRoot } from './daemon.js';

const BOTH_ERAS = ['tools-list', 'resources-list', 'dns-rebinding-protection', 'server-sse-multiple-streams'];
const SCENARIOS = {
  '2025-11-25': [
    ...BOTH_ERAS,
    'server-initialize',
    'ping',
    'server-session-lifecycle',
    'resources-subscribe',
    'resources-unsubscribe',
  ],
  '2026-07-28': [
    ...BOTH_ERAS,
    'http-header-validation',
    'sep-2164-resource-not-found',
    'caching',
    'server-stateless',
  ],
};

const beside = (name) => fileURLToPath(new URL(name, import.meta.url));

for (const [version, scenarios] of Object.entries(SCENARIOS)) {
  test(`conformance with MCP ${version}`, async (t) => {
    const root = temporaryRoot(t);
    const address = await startDaemon(t, ['--scene', 'demo', '--root', root]);
    for (const scenario of scenarios) {
      await t.test(scenario, () => {
        const run = spawnSync(
          process.execPath,
          [
            '--import',
            beside('node20-hook.js'),
            beside('node_modules/@modelcontextprotocol/conformance/dist/index.js'),
            'server',
            '--url',
            `http://${address}/mcp`,
            '--scenario',
            scenario,
            '--spec-version',
            version,
            '--expected-failures',
            beside('expected-failures.yml'),
          ],
          { cwd: root, encoding: 'utf8', timeout: 120_000 },
        );
        assert.equal(run.status, 0, run.stdout + run.stderr);
        assert.match(run.stdout, /Passed: [1-9]/, 'the scenario checked nothing');
      });
    }
  });
}
