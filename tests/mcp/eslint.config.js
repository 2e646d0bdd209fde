// Its patterns start at the root of the repository, where `npm run lint` runs it.
import js from '@eslint/js';
import globals from 'globals';

export default [
  js.configs.recommended,
  { ignores: ['viewer/**'], languageOptions: { globals: globals.node } },
  { files: ['viewer/**'], languageOptions: { globals: globals.browser } },
];
