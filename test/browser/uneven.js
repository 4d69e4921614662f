// One rank and then four, of which one does all of a routine while the others are in MPI_Wait.
const assert = require('node:assert/strict');
const { withReport, named } = require('./report.js');

module.exports = () =>
  withReport('report.html', async (page, report) => {
    for (const scope of ['slowest', 'mean']) {
      await report.go(`view=breakdown&scope=${scope}`);
      assert.deepEqual(await page.locator('.breakdown .figure').allTextContents(), ['11.0 s', '5.01 s']);
      const widths = await page.locator('.breakdown .stack').last().locator('i').evaluateAll((parts) => parts.map(({ style }) => parseFloat(style.width)));
      assert.ok(Math.abs(widths.reduce((a, b) => a + b) - (100 * 5.008) / 11.001) < 0.01, `the parts add up to ${widths}`);
      await report.go(`view=scaling&scope=${scope}`);
      assert.match(await report.text('.note'), /The limit to scaling is uneven\./);
    }
    await report.go('view=diff');
    const rows = await report.table('diff');
    assert.deepEqual(['tiny', 'uneven', 'even'].map((name) => named(rows, name).verdict), ['too small to matter', 'the same', '▼ faster']);
  });
