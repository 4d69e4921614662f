// An MPI job with a trace, samples, two metrics, memory and I/O, after two smaller runs.
const assert = require('node:assert/strict');
const { assertNear, exported, named, shell, sum, withReport } = require('./report.js');
const checkViews = require('./views.js');

const RANKS = 3;
const STEPS = 12;

async function everyViewOpens(page, report) {
  const summary = JSON.parse(shell('prof summary --json'));
  assert.equal(await report.text('.verdict h2'), summary.verdict);
  assert.equal(await page.locator('.finding').count(), summary.findings.length);
  await checkViews(page, report, 'job');
  await report.visitAll('theme=dark&metric=1&measure=inclusive&scope=1&routine=2&q=e');
  await report.visitAll('metric=9&scope=-1&routine=1e9&zoom=7.x&from=9&to=3&file=x&layout=grid&grid=0x9&sort.mpi=z');
}

async function figuresMatchTheExport(page, report) {
  const rows = exported('csv');
  const threads = await page.evaluate(() => globalThis.prof.data.threads.name);
  const lastRank = threads.findIndex((name) => name.startsWith(`rank ${RANKS - 1}`));
  await report.go('view=routines');
  for (const metric of ['TIME', 'CPU_TIME']) {
    await page.getByLabel('Metric').selectOption({ label: metric });
    const measured = rows.filter((row) => row.metric === metric);
    const count = await page.evaluate((name) => globalThis.prof.data.metrics.find((each) => each.name === name).threads, metric);
    const inExport = new Set(measured.map((row) => `${row.rank} ${row.thread}`)).size;
    assert.ok(count >= RANKS && count <= inExport, `a mean over ${count} threads`);
    for (const scope of ['mean', 'sum', String(lastRank)]) {
      await page.getByLabel('Show').selectOption(scope);
      const table = await report.table('routines');
      for (const name of ['relax', 'advance', 'MPI_Allreduce']) {
        const own = measured.filter((row) => row.name === name && row.kind !== 'sample');
        const chosen = own.filter((row) => isNaN(scope) || Number(row.rank) === RANKS - 1);
        for (const key of ['exclusive', 'inclusive', 'calls']) {
          const divisor = scope !== 'mean' ? 1 : key === 'calls' ? threads.length : count;
          assertNear(named(table, name)[key], sum(chosen.map((row) => row[key])) / divisor, `${key} ${metric} of ${name}`);
        }
        assertNear(named(table, name).max, Math.max(...own.map((row) => row.exclusive)), `max of ${name}`);
      }
      const reductions = measured.filter((row) => row.name === 'MPI_Allreduce' && row.kind !== 'sample' && (isNaN(scope) || Number(row.rank) === RANKS - 1));
      await page.locator('nav').getByText('MPI', { exact: true }).click();
      for (const key of ['exclusive', 'calls'])
        assertNear(named(await report.table('calls'), 'MPI_Allreduce')[key], sum(reductions.map((row) => row[key])) / (scope === 'mean' ? RANKS : 1), `MPI's ${key}`);
      await page.goBack();
    }
  }
  const relax = sum(rows.filter((row) => row.name === 'relax' && row.metric === 'TIME').map((row) => row.inclusive));
  await report.go('view=tree&scope=sum&q=relax');
  assertNear(sum((await report.table('tree')).filter(({ name }) => name === 'relax').map((row) => row.inclusive)), relax, 'tree');

  await report.go('view=events&q=total');
  const heat = exported('events-csv').filter((row) => row.name === 'Total heat' && !row.context);
  assertNear(named(await report.table('events'), 'Total heat').sum, sum(heat.map((row) => row.sum)), 'event');
  await report.go('view=io&q=heat.out');
  assert.equal((await report.table('files'))[0].written, 4096);
  await report.go('view=memory');
  assert.equal((await report.table('leaks')).find(({ path }) => path.endsWith('make_field')).leaked_blocks, RANKS);
  assert.ok((await report.table('variables')).some(({ kind }) => kind === 'heap'));
  assert.equal(await page.locator('.chart .line').count(), 2);
  await report.go('view=phases&scope=sum');
  assert.equal(named(await report.table('phases'), 'step').calls, RANKS * STEPS);
  assert.equal(await page.locator('.chart .dot').count(), STEPS);
  await report.go('view=mpi');
  assert.match(await report.tipAt('canvas', 0.5, 0.1), /From rank 0 to rank 1\n49\.2 kB in 12 messages/);
  assert.match(await report.tipAt('canvas', 0.1, 0.5), /From rank 1 to rank 0\nNo messages/);
  assert.equal(named(await report.table('calls'), 'MPI_Allreduce').mean, 8);
}

async function comparisonsMatchTheirCommands(page, report) {
  await report.go('view=diff&q=relax');
  const diff = JSON.parse(shell('prof diff --json one three'));
  assertNear(named(await report.table('diff'), 'relax').change, named(diff.routines, 'relax').change, 'change');
  await report.go('view=scaling&q=relax');
  const scaling = JSON.parse(shell('prof scale --json one two three'));
  assertNear(named(await report.table('scaling'), 'relax')['at-1'], named(scaling.routines, 'relax').seconds[1], 'scaling');
  for (const [scope, isOwn] of [['sum', () => true], ['0', (row) => row.rank === '0']]) {
    await report.go(`view=diff&metric=1&measure=inclusive&scope=${scope}&q=advance`);
    const shown = named(await report.table('diff'), 'advance');
    for (const [side, run] of [['before', 'one'], ['after', 'three']]) {
      const rows = exported('csv', run).filter((row) => row.name === 'advance' && row.metric === 'CPU_TIME' && isOwn(row));
      assertNear(shown[side], sum(rows.map((row) => row.inclusive)), `${side}, ${scope}`);
    }
  }
  await page.getByLabel('Show').selectOption({ label: await page.getByLabel('Show').locator('option').last().textContent() });
  assert.match(await report.text(), /Not every run has rank 2/);
  await report.go('view=classes');
  assert.deepEqual((await report.table('classes')).map((row) => row.size),
    JSON.parse(shell('prof outliers --json')).classes.map((row) => row.size));
  await report.go('view=breakdown');
  assert.equal(await page.locator('.breakdown .stack').count(), 3);
  assert.match(await report.text('.breakdown'), /one.*two.*three/);
}

async function searchSortAndSelect(page, report) {
  await report.go('view=routines');
  await page.keyboard.press('/');
  await page.keyboard.type('mpi_');
  const names = (await report.table('routines')).map((row) => row.name);
  assert.ok(names.includes('MPI_Sendrecv') && !names.includes('relax'), `${names}`);
  await page.getByLabel('Search').fill('');
  await page.getByRole('button', { name: 'Calls' }).click();
  const calls = (await report.table('routines')).map((row) => row.calls);
  assert.deepEqual(calls, [...calls].sort((a, b) => b - a));

  await page.getByRole('button', { name: 'total_heat', exact: true }).press('Enter');
  await page.reload();
  assert.equal(await report.text('.selection strong'), 'total_heat');
  assert.equal(await report.text('th[aria-sort]'), 'Calls');
  const follow = (title) => page.locator('nav').getByText(title, { exact: true }).click();
  for (const [title, selector, expected] of [
    ['Flame graph', '.frame[aria-pressed="true"]', /total_heat|^$/],
    ['Call tree', 'tr.selected', /total_heat/],
    ['Call graph', '[data-table="callees"]', /MPI_Allreduce/],
    ['Source', '.source-line.chosen', /double total_heat\(|\{/],
    ['Heat map', '.pair h2', /total_heat by rank/],
    ['Layout', '.card h2', /total_heat/],
  ]) {
    await follow(title);
    assert.match(await report.text(selector), expected, title);
  }
  await page.getByRole('button', { name: 'On a grid' }).click();
  assert.match(await report.tipAt('canvas', 0.25, 0.75), /rank 2/);
  await page.locator('canvas').press('Tab');
  await page.keyboard.press('Shift+Tab');
  await page.keyboard.press('ArrowRight');
  assert.match(await report.text('.tooltip'), /rank 1/);
  await page.goBack();
  assert.equal(await report.state('layout'), null);
  await page.keyboard.press('Escape');
  assert.equal(await report.state('routine'), null);
  await page.keyboard.press(']');
  assert.equal(await report.state('view'), 'mpi');
}

async function zoom(page, report) {
  await report.go('view=flame');
  const frame = page.getByRole('button', { name: 'advance', exact: true }).first();
  const whole = (await page.locator('.flame').boundingBox()).width;
  assert.ok((await frame.boundingBox()).width < whole - 2);
  await frame.click();
  assert.ok((await frame.boundingBox()).width > whole - 2);
  await page.getByText('Reset zoom').click();
  assert.equal(await report.state('zoom'), null);

  await report.go('view=trace');
  const canvas = page.locator('canvas');
  const shown = async () => (await canvas.getAttribute('data-window')).split(' ').map(Number);
  const [, end] = await shown();
  const box = await canvas.boundingBox();
  await page.mouse.move(box.x + box.width / 4, box.y + 5);
  await page.mouse.down();
  await page.mouse.move(box.x + box.width / 2, box.y + 5);
  await page.mouse.up();
  await page.keyboard.press('+');
  const [from, to] = await shown();
  assert.ok(Math.abs((to - from) / end - 1 / 8) < 0.01 && Math.abs((to + from) / end - 3 / 4) < 0.01, `${from} ${to} ${end}`);
  await page.waitForURL(new RegExp(`from=${from}`));
  await page.reload();
  assert.deepEqual(await shown(), [from, to]);
  await report.go('view=trace&measure=inclusive&messages=off');
  await canvas.click({ position: { x: box.width / 2, y: 22 } });
  assert.equal(await report.text('.selection strong'), 'main');
}

module.exports = () =>
  withReport('report.html', async (page, report) => {
    for (const step of [everyViewOpens, figuresMatchTheExport, comparisonsMatchTheirCommands, searchSortAndSelect, zoom])
      await step(page, report);
  });
