// 2 ranks of 200,000 routines, as test/support/large_profile.h describes them.
const assert = require('node:assert/strict');
const { withReport, exported, named, sum, assertNear } = require('./report.js');

module.exports = () =>
  withReport('report.html', async (page, report) => {
    const texts = await report.visitAll();
    assert.match(texts.routines, /Of 200,006 routines, the largest 20,000 are shown/);
    assert.match(texts.routines, /leaves out 180,006 smaller routines, with 2\.\d\d s exclusive/);
    for (const [view, text] of Object.entries(texts)) assert.doesNotMatch(text, /\(left out of this/, view);

    // A share is still of all the time.
    const rows = exported('csv', 'many');
    await report.go('view=routines&scope=sum');
    assertNear(named(await report.table('routines'), 'routine_1').share,
      sum(rows.filter((row) => row.name === 'routine_1').map((row) => row.exclusive)) / sum(rows.map((row) => row.exclusive)),
      'the share');
  });
