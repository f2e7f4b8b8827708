import js from '@eslint/js';
import globals from 'globals';

export default [
  js.configs.recommended,
  { rules: { eqeqeq: ['error', 'smart'], 'no-var': 'error', 'prefer-const': 'error' } },
  // The page's files share one scope, so `npm run lint` joins them under this name.
  { files: ['page.js'], languageOptions: { sourceType: 'script', globals: globals.browser } },
  // The tests hand some of their functions to the browser.
  { files: ['*.mjs'], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
