// Timed loops with a counting run beside them, so with a roofline.
const assert = require('node:assert/strict');
const { assertNear, exported, shell, withReport } = require('./report.js');
const checkViews = require('./views.js');

module.exports = () =>
  withReport('report.html', async (page, report) => {
    await checkViews(page, report, 'loops');
    await report.go('view=loops&q=triad');
    const [shown] = await report.table('loops');
    const isTriad = ({ name }) => /^Loop: .*triad/.test(name);
    const row = exported('csv', 'timed').find(isTriad);
    assertNear(shown.seconds, Number(row.inclusive), 'time');
    assert.equal(shown.entries, Number(row.calls));
    const loop = JSON.parse(shell('prof loops --json timed')).loops.find(isTriad);
    assertNear(shown.flops_per_second, loop.flops_per_second, 'rate');

    await report.go('view=loops');
    await page.locator(`[aria-label="Roofline"] circle[data-loop="${loop.line}"]`).dispatchEvent('click');
    assert.match(await report.text('.selection strong'), /triad/);
  });
