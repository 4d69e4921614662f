// A serial program with markup in its names, paths and source, which crashes.
const assert = require('node:assert/strict');
const { withReport } = require('./report.js');

const MARKUP = '</script><script>globalThis.injected=3</script>';

async function assertInert(page) {
  assert.equal(await page.evaluate(() => globalThis.injected), undefined);
  assert.equal(await page.locator('img, body script').count(), 0);
}

async function withSource(page, report) {
  assert.match(await report.text(), /SIGSEGV/);
  const views = await report.views();
  for (const view of ['mpi', 'ranks', 'trace', 'memory', 'diff']) assert.ok(!views.includes(view), view);
  await report.go('view=routines');
  await page.locator('.routine', { hasText: /^<\/script>/ }).click();
  assert.ok((await report.text('.selection')).includes(MARKUP));
  assert.ok((await report.tipAt('tr.selected .routine', 0.2, 0.5)).includes(MARKUP));
  const routine = await report.state('routine');
  const texts = await report.visitAll(`routine=${routine}`);
  for (const view of ['about', 'routines', 'flame', 'tree', 'graph', 'source', 'phases', 'events'])
    assert.ok(texts[view].includes(MARKUP), view);
  assert.ok(texts.io.includes('<img src=x'));
  assert.ok(texts.routines.includes('not UTF-8: \\xff\\xfe'));
  for (const view of views) {
    await report.go(`view=${view}&routine=${routine}&q=${encodeURIComponent('<img src=x')}`);
    await assertInert(page);
  }
  await report.go('view=source');
  assert.match(await report.text('.source-line.crashed'), /\*nowhere = 1;\s*crashed here/);
}

async function withoutSource(page, report) {
  await report.go('view=source');
  assert.match(await report.text(), /hostile\.c:\d+.*The source was left out/s);
  assert.doesNotMatch(await page.evaluate(() => JSON.stringify(globalThis.prof.data)), /nowhere/);
}

module.exports = async () => {
  await withReport('report.html', withSource);
  await withReport('shared.html', withoutSource);
};
