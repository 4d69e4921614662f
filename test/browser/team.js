// Three OpenMP threads with unequal work, and two metrics.
const assert = require('node:assert/strict');
const { assertNear, exported, sum, withReport } = require('./report.js');
const checkViews = require('./views.js');

const THREADS = 3;

module.exports = () =>
  withReport('report.html', async (page, report) => {
    await checkViews(page, report, 'team');
    const rows = exported('csv');
    for (const [m, metric] of ['TIME', 'CPU_TIME'].entries()) {
      for (const scope of ['mean', 'sum', '2']) {
        const total = (isOwn, key) => sum(rows
          .filter((row) => row.metric === metric && (isNaN(scope) || row.thread === scope) && isOwn(row))
          .map((row) => row[key])) / (scope === 'mean' ? THREADS : 1);
        await report.go(`view=threads&metric=${m}&scope=${scope}`);
        const [team] = await report.table('teams');
        assert.deepEqual([team.caller, team.instances, team.threads], ['sweep', 5, THREADS]);
        assertNear(team.inclusive, total((row) => row.name === team.name, 'inclusive'), `${metric} of the region, ${scope}`);
        assertNear(team.work, total((row) => [team.name, 'work'].includes(row.name), 'exclusive'), `${metric} of work, ${scope}`);
        const waits = await report.table('sites');
        assert.ok(waits.length > 0);
        for (const wait of waits)
          assertNear(wait.time, total((row) => row.name === wait.name, 'exclusive'), `${metric} of ${wait.name}, ${scope}`);
      }
    }
    assert.equal(await page.locator('.breakdown .stack').count(), THREADS);
  });
