// The loops of a --prof-dependences run.
const assert = require('node:assert/strict');
const { withReport } = require('./report.js');

module.exports = () =>
  withReport('report.html', async (page, report) => {
    await report.go('view=loops&q=scale');
    const [shown] = await report.table('loops');
    assert.equal(shown.dependence, 'independent');
    await page.locator('.view button.routine', { hasText: 'scale' }).first().click();
    assert.match(await report.text('.view pre'), /^#pragma omp parallel for$/);

    await report.go('view=loops&q=shift');
    await page.locator('.view button.routine', { hasText: 'shift' }).first().click();
    assert.match(await report.text('.view'), /flow dependence on to, distance 1/);
  });
