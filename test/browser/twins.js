// Two static routines of one name, 1,501 files, and a run that failed.
const assert = require('node:assert/strict');
const { withReport } = require('./report.js');

module.exports = async () => {
  await withReport('report.html', async (page, report) => {
    await report.go('view=io');
    await page.locator('[data-table="files"]').getByRole('button', { name: 'Written' }).click();
    const [largest] = await report.table('files');
    assert.deepEqual([largest.file, largest.written], ['large', 20000]);
    assert.match(await report.text(), /leaves out 50\d smaller rows/);
    for (const [search, file] of [['large', 'second.c'], ['small', 'first.c']]) {
      await report.go(`view=io&q=${search}`);
      await page.locator('[data-table="paths"] a.step', { hasText: 'init' }).first().click();
      await page.waitForSelector('.selection strong');
      assert.match(await report.text('.selection .subject'), new RegExp(`^init${file}`));
    }
  });
  await withReport('failed.html', async (page, report) => {
    assert.match(await report.text('header'), /exit status 3/);
    await report.go('view=diff');
    assert.match(await report.text(), /Verdictnot comparable/);
    assert.doesNotMatch(await report.text(), /faster/);
  });
};
