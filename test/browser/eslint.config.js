// Run from the top of the tree, so that the patterns reach the page's scripts.
const js = require('@eslint/js');
const globals = require('globals');

const markup = ['innerHTML', 'outerHTML', 'insertAdjacentHTML', 'srcdoc', 'createContextualFragment'];

module.exports = [
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'no-var': 'error', 'prefer-const': ['error', { destructuring: 'all' }] } },
  {
    files: ['analysis/html/**/*.js'],
    languageOptions: { sourceType: 'module', globals: { ...globals.browser, prof: 'readonly' } },
    // A profile's text must stay text, and the page must stay off the network.
    rules: {
      'no-eval': 'error',
      'no-implied-eval': 'error',
      'no-new-func': 'error',
      'no-restricted-properties': ['error', ...markup.map((property) => ({ property })),
        { object: 'document', property: 'write' }],
      'no-restricted-globals': ['error', 'fetch', 'XMLHttpRequest', 'WebSocket', 'DOMParser'],
    },
  },
  {
    files: ['test/browser/*.js'],
    languageOptions: {
      sourceType: 'commonjs',
      globals: { ...globals.node, document: 'readonly', location: 'readonly' },
    },
  },
];
