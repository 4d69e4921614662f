// Four ranks that pass messages down a chain, of which only ranks 0 and 1 are traced.
const assert = require('node:assert/strict');
const { withReport } = require('./report.js');

module.exports = () =>
  withReport('report.html', async (page, report) => {
    await report.go('view=mpi&scope=sum');
    assert.deepEqual((await report.table('sizes')).map(({ least, messages }) => [least, messages]), [[8, 3 * 599], [2048, 1], [65536, 3 * 21]]);
    assert.deepEqual((await report.table('pairs')).map(({ sender, receiver, messages }) => [sender, receiver, messages]),
      [[1, 0, 620], [2, 1, 620], [3, 2, 620], [0, 1, 1]]);
    assert.match(await report.text('.tiles'), /One-sided bytes4\.00 kBsummed over 4 ranks/);
    await report.go('view=mpi');
    assert.match(await report.text('.tiles'), /Messages sent465point-to-point, mean over 4 ranks/);

    await report.go('view=waits');
    assert.match(await report.text('.view'), /Only ranks 0-1 of 4 were traced/);
    assert.ok((await report.table('places')).every(({ who }) => /^rank [01] /.test(who)));

    await report.go('view=trace');
    assert.match(await report.text('.note'), /Only ranks 0-1 of 4 were traced/);
    const picture = () => page.$eval('canvas', (canvas) => canvas.toDataURL());
    const withPath = await picture();
    await page.getByText('Without it').click();
    assert.notEqual(await picture(), withPath);

    await page.getByLabel('Zoom in').click();
    const zoom = await page.getAttribute('canvas', 'data-window');
    await page.locator('nav').getByText('Routines').click();
    await page.locator('nav').getByText('Trace').click();
    assert.equal(await page.getAttribute('canvas', 'data-window'), zoom);

    // The last message, alone in the window, crosses the middle of the two lanes' calls.
    const [sent, flight] = await page.evaluate(() => ['sent', 'flight'].map((key) => globalThis.prof.data.trace.arrows[key].at(-1)));
    await report.go(`view=trace&measure=exclusive&from=${sent}&to=${sent + flight}`);
    const { x, y, width } = await page.locator('canvas').boundingBox();
    await page.mouse.click(x + width / 2, y + 37);
    assert.match(await report.text('.pinned'), /From rank 1 to rank 0, 100 kB, tag 7/);
    await page.getByText('Unpin').click();
    assert.equal(await page.locator('.pinned').count(), 0);
  });
