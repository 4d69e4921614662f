// The binned timeline that every run has.
const { el, format } = prof;

const ACTIVITIES = ['mpi', 'io', 'wait', 'compute']; // as in enum activity
const LABEL_WIDTH = 120;

const sharesAt = (shares, bin) => shares.slice(4 * bin, 4 * bin + 4).map((share) => share / 1000);

// Each row is { label, shares }, and each of its bins a stacked column.
function plot(title, { bins, bin_width: binWidth }, rows, rowHeight) {
  return prof.sized((room) => {
    const width = room - LABEL_WIDTH - 16;
    const gap = rowHeight > 8 ? 2 : 0;
    const [node, context] = prof.canvas(width, rows.length * rowHeight, {
      role: 'img', 'aria-label': title,
      tip({ offsetX, offsetY }) {
        const row = rows[Math.floor(offsetY / rowHeight)];
        const bin = Math.floor((offsetX / width) * bins);
        return row && [row.label, `${format.seconds(bin * binWidth)} to ${format.seconds((bin + 1) * binWidth)}`,
          ...sharesAt(row.shares, bin).map((share, i) => share > 0 && `${prof.FAMILIES[ACTIVITIES[i]]} ${format.percent(share)}`)];
      },
    });
    const colors = ACTIVITIES.map(prof.themeColor);
    rows.forEach(({ shares }, row) => {
      for (let bin = 0; bin < bins; bin++) {
        const [left, right] = [bin, bin + 1].map((edge) => Math.round((edge * width) / bins));
        let bottom = (row + 1) * rowHeight - gap;
        sharesAt(shares, bin).forEach((share, i) => {
          const height = share * (rowHeight - gap);
          context.fillStyle = colors[i];
          context.fillRect(left, (bottom -= height), right - left, height);
        });
      }
    });
    const every = Math.ceil(16 / rowHeight);
    return el('div.grid', null,
      el('div.labels', { style: { width: `${LABEL_WIDTH}px` } }, rows.map(({ label }, row) =>
        row % every === 0 && el('div', { style: { top: `${(row + 0.5) * rowHeight}px` } }, label))),
      el('div.cells', null, node, prof.ruler({ min: 0, max: bins * binWidth }, width, format.seconds)));
  });
}

function render({ binned, threads }) {
  const rows = binned.rows.map(({ first, count, shares }) => ({
    shares,
    label: threads.name[first].replace(/^(rank \d+) thread 0$/, '$1') + (count > 1 ? ` +${count - 1}` : ''),
  }));
  const present = ACTIVITIES.filter((_, i) => binned.all.some((share, at) => share && at % 4 === i));
  return [
    prof.card('The whole run', `The share of each activity, in bins of ${format.seconds(binned.bin_width)}.`,
      plot('The whole run', binned, [{ label: '0 to 100%', shares: binned.all }], 150),
      prof.legend(present.map((key) => ({ color: `var(--${key})`, label: prof.FAMILIES[key] })))),
    rows.length > 1 && prof.card('Side by side', 'A gap is a process that had not begun, or had ended.',
      plot('Side by side', binned, rows, Math.max(5, Math.min(44, Math.floor(640 / rows.length))))),
  ];
}

prof.views.push({
  id: 'timeline', title: 'Timeline', group: 'Over time', order: 10, has: (data) => Boolean(data.binned), render,
});
