// Calls and streams, over the daemon's public HTTP endpoint.

export class Unauthorized extends Error {}
export class Unreachable extends Error {}

/** @type {(error: Error) => never} */
function lost(error) {
  throw error.name === 'AbortError' ? error : new Unreachable('The daemon cannot be reached. Trying again.');
}

const TOKEN_KEY = 'physd-token';

/**
 * Keeps the token for this tab alone.
 * @param {string} token
 */
export function setToken(token) {
  sessionStorage.setItem(TOKEN_KEY, token);
}

/**
 * @param {string} method
 * @param {object} params
 * @param {string} accept
 * @param {AbortSignal} [signal]
 */
async function post(method, params, accept, signal) {
  const token = sessionStorage.getItem(TOKEN_KEY);
  const meta = token ? { _meta: { 'physd/token': token } } : {};
  const response = await fetch('mcp', {
    method: 'POST',
    headers: { 'Content-Type': 'application/json', Accept: accept },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method, params: { ...params, ...meta } }),
    signal,
  }).catch(lost);
  if (response.status === 401) {
    throw new Unauthorized(token ? 'The daemon refused that token.' : '');
  }
  return response;
}

/** @param {{result?: any, error?: {message: string, data?: {kind: string}}}} reply */
function resultOf({ result, error }) {
  if (error) {
    throw new Error(error.message, { cause: error.data?.kind });
  }
  return result;
}

/**
 * A refusal is thrown, with its kind as the cause.
 * @param {string} tool
 * @param {object} [args]
 */
export async function call(tool, args = {}) {
  return resultOf(await (await post(tool, args, 'application/json')).json());
}

/**
 * Gives each frame of a stream to `onFrame`, until the stream ends or `signal` aborts it.
 * @param {object} args of stream_open
 * @param {AbortSignal} signal
 * @param {(frame: any) => void} onFrame
 */
export async function follow(args, signal, onFrame) {
  const response = await post('stream_open', args, 'application/json, text/event-stream', signal);
  if (!response.body || !response.headers.get('Content-Type')?.startsWith('text/event-stream')) {
    resultOf(await response.json());
    return;
  }
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = '';
  const read = () => reader.read().catch(lost);
  for (let chunk = await read(); !chunk.done; chunk = await read()) {
    const lines = chunk.value.split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? '';
    for (const line of lines.filter((text) => text.startsWith('data: '))) {
      const message = JSON.parse(line.slice('data: '.length));
      if (message.method === 'stream' && !message.params.closed) {
        onFrame(message.params);
      }
    }
  }
}

/**
 * Wraps a task so that one runs at a time. However often it is asked for meanwhile, it runs once more.
 * @param {() => Promise<void>} task
 * @param {(error: unknown) => void} onError
 * @param {number} [rest] milliseconds between runs
 */
export function oneAtATime(task, onError, rest = 0) {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) {
      return;
    }
    running = true;
    while (wanted) {
      wanted = false;
      await task().catch(onError);
      await new Promise((resolve) => setTimeout(resolve, rest));
    }
    running = false;
  };
}
