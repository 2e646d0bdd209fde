// Starts the physd under test.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

export const PHYSD = resolve(
  process.env.PHYSD ?? fileURLToPath(new URL('../../build/physd', import.meta.url)),
);

// A folder for the files that calls write, which goes when the test ends.
export function temporaryRoot(test) {
  const folder = mkdtempSync(join(tmpdir(), 'physd-mcp-'));
  test.after(() => rmSync(folder, { recursive: true }));
  return folder;
}

// Serves on a free loopback port until the test ends, and gives the address.
export async function startDaemon(test, flags = []) {
  const daemon = spawn(PHYSD, ['serve', '--listen', '127.0.0.1:0', ...flags], {
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const exit = once(daemon, 'exit');
  test.after(async () => {
    daemon.kill();
    assert.deepEqual(await exit, [0, null]);
  });
  const log = [];
  for await (const line of createInterface({ input: daemon.stderr })) {
    if (line.startsWith('listening on ')) {
      return line.slice('listening on '.length);
    }
    log.push(line);
  }
  throw new Error(`physd did not start: ${log.join('\n')}`);
}
