// Prints the seconds until the summary is drawn, and then those of the slowest view.
const { withReport } = require('./report.js');

module.exports = () =>
  withReport('report.html', async (page, report) => {
    const painted = () => page.evaluate(() =>
      new Promise((resolve) => globalThis.requestAnimationFrame(() => setTimeout(() => resolve(performance.now() / 1000)))));
    const opened = await painted();
    let slowest = 0;
    for (const view of await report.views()) {
      const start = await painted();
      await report.go(`view=${view}`);
      slowest = Math.max(slowest, (await painted()) - start);
    }
    console.log(opened, slowest);
  });
