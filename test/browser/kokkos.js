// Three calls of one Kokkos kernel, on two threads.
const assert = require('node:assert/strict');
const { withReport } = require('./report.js');
const checkViews = require('./views.js');

module.exports = () =>
  withReport('report.html', async (page, report) => {
    await checkViews(page, report, 'kokkos');
    await report.go('view=kokkos');
    assert.match(await report.text(), /sweep.*after the sweeps/s);
  });
