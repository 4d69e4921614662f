// A Fortran program with long names on one thread and on four, in a window of 1280 pixels.
const assert = require('node:assert/strict');
const { withReport, named, assertNear } = require('./report.js');

const FIRST = 'advection_of_momentum_in_every_cell_kernel_module::advance_momentum_along_the_first_axis';
const FIRST_LINE = 4;

// Each name of a table as far as it is in sight.
const visibleNames = (table) => [...table.querySelectorAll('tbody td:first-child .fitted')].map((name) => {
  const edge = Math.min(name.closest('td').getBoundingClientRect().right, name.closest('td > *').getBoundingClientRect().right + 1);
  return [name.textContent, [...name.children].map((part) => {
    const box = part.getBoundingClientRect();
    const shown = Math.max(0, Math.min(box.right, edge) - box.left) / part.scrollWidth;
    return part.textContent.slice(0, Math.round(shown * part.textContent.length));
  }).join('…')];
});

async function rowsCanBeToldApart(page, report) {
  for (const view of ['routines', 'loops', 'threads', 'diff', 'scaling']) {
    await report.go(`view=${view}`);
    for (const table of await page.locator('table').all()) {
      assert.ok(await table.evaluate(({ parentNode }) => parentNode.scrollWidth <= parentNode.clientWidth), `${view} hides columns`);
      const names = new Map(await table.evaluate(visibleNames));
      assert.equal(new Set(names.values()).size, names.size, `${view} has rows that read alike: ${[...names.values()]}`);
    }
  }
  await report.go('view=loops');
  assert.ok(await page.getByRole('button', { name: 'Gain' }).isVisible());
}

async function sourceFollowsTheSelection(page, report) {
  await report.go('view=source&file=0&line=30');
  await page.locator('nav').getByText('Routines').click();
  await page.keyboard.press('/');
  await page.keyboard.type('axis');
  await page.locator('button.routine', { hasText: new RegExp(`^${FIRST}$`) }).click();
  await page.locator('.selection').getByText('Source').click();
  await page.waitForSelector('.listing');
  assert.deepEqual([await report.state('q'), await report.state('file'), await report.state('line')], [null, null, null]);
  assert.equal(await page.locator('.source-line.chosen').first().getAttribute('data-line'), String(FIRST_LINE));

  await report.go('view=flame');
  await page.locator('.frame').last().click();
  assert.ok(await report.state('zoom'));
  await page.locator('nav').getByText('Routines').click();
  await page.locator('button.routine[aria-pressed="false"]').first().click();
  assert.equal(await report.state('zoom'), null);

  await report.go('view=tree');
  await page.locator('button.twist').first().click();
  assert.equal((await report.table('tree')).length, 1);
  await page.getByLabel('Search').fill('first_axis');
  assert.ok(named(await report.table('tree'), FIRST));
}

async function loopsHaveTheirWarnings(page, report) {
  await page.evaluate(() => {
    const [hottest, next] = globalThis.prof.data.loops.loops;
    Object.assign(next, { intensity: hottest.intensity, flops_per_second: hottest.flops_per_second });
    hottest.roofline.warnings.push('faster than L2 would allow');
  });
  await report.go('view=loops');
  assert.match(await report.text('.view > .warning'), /line \d+: .*faster than L2 would allow/);
  const [hottest] = await report.table('loops');
  const line = hottest.name.match(/\d+$/)[0];
  assert.ok((await report.tipAt(`[data-loop="${line}"]`, 0.5, 0.5)).split('\n')[0].endsWith(`line ${line}`), 'another dot hides the hottest');
}

async function threadsReadAlikeEverywhere(page, report) {
  await report.go('view=routines&scope=sum');
  const rows = await report.table('routines');
  await report.go('view=tree&scope=sum');
  const [root] = await report.table('tree');
  assert.equal(root.name, '(all threads)');
  assertNear(root.inclusive, named(rows, '(program)').inclusive + named(rows, '(thread)').inclusive, 'the root');
  await report.go('view=flame');
  assert.doesNotMatch(await report.text('.flame'), /\(program\)/);

  for (let thread = 0; thread < 4; thread++) {
    await report.go('view=threads');
    await page.locator('.breakdown').getByText(`thread ${thread}`).click();
    await page.locator('nav').getByText('Routines').click();
    await page.waitForSelector('[data-view="routines"]');
    assert.equal(named(await report.table('routines'), FIRST).calls, 100 * (1 + thread), `OpenMP's thread ${thread}`);
  }
  await report.go('view=threads&scope=sum');
  assert.match(await report.text('.tiles'), /Waiting in all[\d.]+ m?s.*summed over 4 working threads/);
}

async function keysAreFew(page, report) {
  await report.go('view=summary');
  await page.keyboard.press('/');
  await page.keyboard.type('first_axis');
  assert.equal(await report.state('view'), 'routines');
  const row = page.locator('button.routine', { hasText: new RegExp(`^${FIRST}$`) });
  await row.press('Enter');
  for (const key of ['Tab', 'Tab', 'Tab', 'Enter']) await page.keyboard.press(key);
  await page.waitForSelector('[data-view="graph"]');
  await page.keyboard.press('s');
  await page.waitForSelector('[data-view="source"]');
}

module.exports = () =>
  withReport('report.html', async (page, report) => {
    for (const check of [rowsCanBeToldApart, sourceFollowsTheSelection, loopsHaveTheirWarnings, keysAreFew, threadsReadAlikeEverywhere])
      await check(page, report);
  });
