// What every view must do: open, follow or explain each switch, and show the selected routine.
const assert = require('node:assert/strict');

const FIRST_NAMED = Symbol('whichever the view names first');

// The scenario that opens each view, and a routine that the view has something to say about.
const OPENED = {
  job: {
    summary: null, about: null, routines: 'relax', flame: 'relax', tree: 'relax', graph: 'relax',
    source: 'relax', ranks: 'relax', classes: FIRST_NAMED, layout: 'total_heat', mpi: 'MPI_Allreduce',
    waits: 'relax', timeline: 'relax', trace: 'relax', phases: 'relax', memory: 'make_field', io: 'save',
    events: 'advance', diff: 'relax', scaling: 'relax', breakdown: 'relax',
  },
  steps: { steps: 'stage' },
  team: { threads: 'sweep' },
  kokkos: { kokkos: 'sweep' },
  loops: { loops: /^Loop: .*triad/ },
  gpu: { gpu: 'axpy(float*, int)' },
  calls: { sizes: 'dgemm', patched: null },
};

// All that the view shows, its canvases included.
const picture = (page) => page.$eval('.view', (view) =>
  view.outerHTML.replace(/href="[^"]*"/g, '') + [...view.querySelectorAll('canvas')].map((canvas) => canvas.toDataURL()));

// Moves the switch to other positions, and yields each one's value. Of the threads, it takes the last.
async function* turn(page, name) {
  if (name === 'measure') {
    const button = page.locator('.toolbar .choice [aria-pressed="false"]');
    const value = (await button.textContent()).toLowerCase();
    await button.click();
    yield value;
    return;
  }
  const menu = page.locator(`.toolbar select[data-key="${name}"]`);
  const others = await menu.evaluate(({ options }) => [...options].filter(({ selected }) => !selected).map(({ value }) => value));
  for (const value of others.filter((each, i) => isNaN(each) || i === others.length - 1)) {
    await menu.selectOption(value);
    yield value;
  }
}

async function checkSwitches(page, report, view) {
  const open = await page.evaluate(() => {
    const { metrics, threads } = globalThis.prof.data;
    return [metrics.length > 1 && 'metric', threads.detailed.length > 0 && 'scope', 'measure'].filter(Boolean);
  });
  for (const name of open) {
    await report.go(`view=${view}`);
    if (await page.locator(`.toolbar [data-fixed="${name}"]`).count()) continue;
    assert.ok(await page.locator(`.toolbar [data-key^="${name}"]`).count(), `${view} neither offers ${name} nor says what it shows`);
    const seen = [await picture(page)];
    for await (const value of turn(page, name)) {
      assert.equal(await report.state(name), value);
      const now = await picture(page);
      assert.ok(!seen.includes(now), `${view} ignores ${name}=${value}`);
      seen.push(now);
    }
  }
}

async function checkSelection(page, report, view, name) {
  const names = await page.evaluate(() => globalThis.prof.data.regions.map((region) => region.name));
  await report.go(`view=${view}`);
  const wanted = name === FIRST_NAMED ? await report.text('.view button.routine') : name;
  const id = names.findIndex((each) => (wanted instanceof RegExp ? wanted.test(each) : each === wanted));
  const plain = await picture(page);
  await report.go(`view=${view}&routine=${id}`);
  assert.equal(await report.text('.selection strong'), names[id]);
  assert.notEqual(await picture(page), plain, `${view} ignores the selection`);
}

module.exports = async (page, report, scenario) => {
  const all = await page.evaluate(() => globalThis.prof.views.map(({ id }) => id));
  assert.deepEqual(all.sort(), Object.values(OPENED).flatMap(Object.keys).sort(), 'every view needs a scenario that opens it');
  const offered = await report.views();
  for (const [view, routine] of Object.entries(OPENED[scenario])) {
    assert.ok(offered.includes(view), `no ${view} view`);
    if (view !== 'about') await checkSwitches(page, report, view);
    if (routine) await checkSelection(page, report, view, routine);
  }
  await report.visitAll();
};
