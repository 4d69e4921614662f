// An unmodified C++ program, sampled, with long template names and a thread that only sleeps.
const assert = require('node:assert/strict');
const { assertNear, exported, withReport } = require('./report.js');

module.exports = () =>
  withReport('report.html', async (page, report) => {
    const row = exported('csv').find(({ name }) => name.includes('::smooth('));
    await report.go('view=routines&q=smooth');
    const [shown] = await report.table('routines');
    assert.equal(shown.name, 'mesh::Grid<…>::smooth(…)');
    assert.ok((await report.tipAt('.routine', 0.5, 0.5)).includes(row.name));
    assert.equal(shown.calls, '–');
    // The sleeper is not in the mean.
    assertNear(shown.exclusive, Number(row.exclusive), 'the mean');
    assert.match(await report.text(), /1 library thread that only slept.*≈/s);

    const shorten = (name) => page.evaluate((text) => globalThis.prof.format.short(text, 20), name);
    assert.equal(await shorten('less<long long>::operator()(long long)'), 'less<…>::operator()(…)');
    assert.equal(await shorten('std::operator<< <char, traits>(ostream&)'), 'std::operator<< <…>(…)');
    assert.equal(await shorten('(anonymous namespace)::f(int)'), '(anonymous namespace)::f(int)');
    assert.equal(await shorten('a timer for x < y (roughly speaking)'), 'a timer for x < y (roughly speaking)');

    await page.setViewportSize({ width: 420, height: 800 });
    for (const view of await report.views()) {
      await report.go(`view=${view}`);
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= globalThis.innerWidth), `${view} is too wide`);
    }
  });
