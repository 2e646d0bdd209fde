// The conformance suite imports fs.globSync, which came with Node 22, and uses it in no scenario run here.
// This module hook takes it out of that import, so that the suite also runs on Debian's Node.
import { register } from 'node:module';
import { isMainThread } from 'node:worker_threads';

export async function load(url, context, next) {
  const loaded = await next(url, context);
  if (!url.endsWith('/conformance/dist/index.js')) {
    return loaded;
  }
  return { ...loaded, source: String(loaded.source).replace(/\bglobSync as /, 'readdirSync as ') };
}

if (isMainThread) {
  register(import.meta.url);
}
