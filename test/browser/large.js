// 4,096 ranks of 1,000 routines, as test/support/large_profile.h describes them.
const assert = require('node:assert/strict');
const { withReport } = require('./report.js');

module.exports = () =>
  withReport('report.html', async (page, report) => {
    // As long as a summary gets: five findings, and warnings above them.
    await page.evaluate(() => {
      const { data: { summary }, render } = globalThis.prof;
      const [{ evidence, advice }] = summary.findings;
      summary.findings = Array(5).fill({ ...summary.findings[0], evidence: `${evidence} ${advice}` });
      summary.condition = [advice, advice, advice];
      render();
    });
    const pages = (await page.pdf({ format: 'Letter' })).toString('latin1').match(/\/Type\s*\/Page\b/g);
    assert.equal(pages.length, 1);

    await page.locator('.finding', { hasText: 'imbalance' }).first().getByText('Evidence').click();
    assert.equal(await report.text('.selection strong'), 'routine_0');
    // One slow rank in thousands must not vanish between two pixels.
    assert.match(await report.tipAt('canvas', 0.9995, 0.01), /routine_0\nrank 4095 on node0063\n1\.5\d s/);

    const texts = await report.visitAll();
    assert.match(texts.routines, /cover all 4,096 ranks, and \d+ can be shown alone/);
    assert.match(texts.ranks, /the mean of \d+ neighbouring ranks/);
    assert.match(texts.mpi, /sums 16 senders by 16 receivers/);
    assert.match(texts.about, /Where this report aggregates/);
    assert.match(texts.classes, /rank 4095/);

    await report.go('view=routines&q=routine_999');
    await page.getByLabel('Show').selectOption({ label: 'rank 1234' });
    assert.deepEqual((await report.table('routines')).map((row) => [row.name, row.calls]), [['routine_999', 100]]);
    await report.go('view=layout&layout=grid&grid=16x16x16');
    assert.match(await report.tipAt('canvas', 0.001, 0.001), /rank 0 on/);
    await report.go('view=layout&layout=grid&grid=16x16');
    assert.match(await report.text(), /That grid has 256 cells, for 4,096 ranks/);
  });
