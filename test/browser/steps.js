// 400 steps, of which step 237 has 600 times the work.
const assert = require('node:assert/strict');
const { withReport } = require('./report.js');
const checkViews = require('./views.js');

module.exports = () =>
  withReport('report.html', async (page, report) => {
    await checkViews(page, report, 'steps');
    await report.go('view=steps');
    const [spike, next] = await report.table('slowest');
    assert.equal(spike.name, 'Step 237');
    assert.equal((await report.table('routines'))[0].name, 'stage');
    assert.match(await report.tipAt('.chart circle[r="6.5"]', 0.5, 0.5), /Step 237/);
    await page.getByRole('button', { name: next.name, exact: true }).click();
    assert.ok((await report.text()).includes(`Routines of ${next.name.toLowerCase()}`));
  });
