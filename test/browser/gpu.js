// The made-up GPU records of test/programs/gpu/records.c.
const assert = require('node:assert/strict');
const { assertNear, named, shell, withReport } = require('./report.js');
const checkViews = require('./views.js');

module.exports = () =>
  withReport('report.html', async (page, report) => {
    await checkViews(page, report, 'gpu');
    const { work, devices } = JSON.parse(shell('prof export --format gpu-json'));
    await report.go('view=gpu');
    for (const [table, name] of [['kernels', 'axpy(float*, int)'], ['copies', 'Copy']]) {
      const shown = named(await report.table(table), name);
      for (const key of ['seconds', 'count']) assertNear(shown[key], named(work, name)[key], `${key} of ${name}`);
    }
    assertNear((await report.table('devices'))[0].busy, devices[0].busy, 'busy');
    assertNear((await report.table('levels'))[0]['DRAM-bytes'], 1.6e8, 'bytes of DRAM');
    assert.match(await report.text(), /Limited by the bandwidth of DRAM/);
    assert.equal((await page.$$('svg[aria-label=Roofline] circle')).length, 1);
    assert.match(await report.text(), /4 GPU records were dropped/);
  });
