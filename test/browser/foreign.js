// A flat TAU profile of a counter: no time, no call paths and no source.
const assert = require('node:assert/strict');
const { withReport } = require('./report.js');

module.exports = () =>
  withReport('report.html', async (page, report) => {
    assert.deepEqual(Object.keys(await report.visitAll()), ['summary', 'about', 'routines']);
    assert.deepEqual((await report.table('routines')).map((row) => [row.name, row.exclusive]),
      [['solve', 9000], ['main', 1000]]);
    assert.match(await report.text('td[data-column="exclusive"]'), /^9,000$/);
  });
