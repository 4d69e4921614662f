// The patched library calls of test/programs/patching/numerics.c.
const assert = require('node:assert/strict');
const { withReport } = require('./report.js');
const checkViews = require('./views.js');

module.exports = () =>
  withReport('report.html', async (page, report) => {
    await checkViews(page, report, 'calls');
    await report.go('view=sizes');
    assert.match(await report.text('.view'), /GFLOP\/s[^]*200 x 300 x 100-120/);
    await report.go('view=patched');
    assert.match(await report.text('.view'), /libnum\.so\.1/);
  });
