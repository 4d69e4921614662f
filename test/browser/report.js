// Opens a report in headless Chromium, and fails on anything that it logs or asks the network for.
const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const { pathToFileURL } = require('node:url');
const { chromium } = require('playwright-core');

const shell = (command) =>
  execFileSync('/bin/sh', ['-c', command], { encoding: 'utf8', maxBuffer: 1 << 28, stdio: 'pipe' });

// The rows of `prof export`, as objects.
function exported(format, run = '') {
  const [names, ...rows] = shell(`prof export --format ${format} ${run}`).trim().split(/\r?\n/)
    .map((line) => [...line.matchAll(/(?:^|,)(?:"((?:[^"]|"")*)"|([^,]*))/g)]
      .map(([, quoted, plain]) => quoted?.replaceAll('""', '"') ?? plain));
  return rows.map((row) => Object.fromEntries(names.map((name, i) => [name, row[i]])));
}

// The page keeps six digits.
const assertNear = (value, expected, what) =>
  assert.ok(Math.abs(value - expected) <= 2e-5 * Math.abs(expected) + 2e-9, `${what}: ${value}, not ${expected}`);

const named = (rows, name) => rows.find((row) => row.name === name);
const sum = (values) => values.reduce((total, value) => total + Number(value), 0);

async function withReport(file, use) {
  const browser = await chromium.launch({
    executablePath: shell('command -v chromium || command -v chromium-browser').trim(),
    chromiumSandbox: process.getuid() !== 0 && !process.env.CHROMIUM_NO_SANDBOX,
    args: ['--disable-gpu', '--disable-quic'],
  });
  try {
    const url = pathToFileURL(file).href;
    const page = await browser.newPage({ viewport: { width: 1280, height: 850 } });
    const complaints = [];
    page.setDefaultTimeout(60000);
    page.on('console', (message) => complaints.push(`logged: ${message.text()}`));
    page.on('pageerror', (error) => complaints.push(`threw at ${page.url()}: ${error.stack}`));
    page.on('dialog', (dialog) => complaints.push(`opened a dialog: ${dialog.message()}`));
    page.on('request', (request) => request.url().split('#')[0] !== url && complaints.push(`asked for ${request.url()}`));
    await page.goto(url);
    try {
      await page.waitForSelector('.view');
      await use(page, reader(page));
    } finally {
      assert.deepEqual(complaints, []);
    }
  } finally {
    await browser.close();
  }
}

function reader(page) {
  const views = () =>
    page.$$eval('nav a', (links) => links.map((link) => new URLSearchParams(link.hash.slice(1)).get('view')));
  // As if the fragment had been typed.
  const go = (fragment) => page.evaluate((hash) => void (location.hash = hash), fragment);
  const text = (selector = '.view') => page.textContent(selector);
  return {
    views, go, text,
    state: async (key) => new URLSearchParams(await page.evaluate(() => location.hash.slice(1))).get(key),

    // A table's rows: `name`, and each column's value or else its text.
    table: (id) => page.$$eval(`[data-table="${id}"] tbody tr`, (rows) => rows.map((row) => ({
      ...Object.fromEntries([...row.cells].map(({ dataset, textContent }) =>
        [dataset.column, 'value' in dataset ? Number(dataset.value) : textContent])),
      name: (row.querySelector('.routine') ?? row.cells[0]).textContent,
    }))),

    // The tooltip at a point of an element, given in fractions of its size.
    async tipAt(selector, x, y) {
      const target = page.locator(selector).first();
      await target.scrollIntoViewIfNeeded();
      await page.evaluate(() => new Promise(globalThis.requestAnimationFrame));
      const box = await target.boundingBox();
      await page.mouse.move(box.x + x * box.width, box.y + y * box.height);
      return page.$eval('.tooltip', (tip) => (tip.hidden ? '' : tip.innerText));
    },

    // Every view must draw something, and no figure may have gone wrong on the way.
    async visitAll(fragment = '') {
      const texts = {};
      for (const view of await views()) {
        await go(`view=${view}&${fragment}`);
        texts[view] = await text(`[data-view="${view}"]`);
        assert.ok(texts[view].length > 20, `${view} is empty`);
        if (view !== 'source')
          assert.doesNotMatch(texts[view], /NaN|undefined|Infinity|\[object|false(?![a-z])|(?<![/a-z])null/, view);
      }
      return texts;
    },
  };
}

module.exports = { shell, exported, named, sum, assertNear, withReport };
