// The binned timeline that every run has.
const { el, format } = prof;

const ACTIVITIES = ['mpi', 'io', 'wait', 'compute']; // as in enum activity
const LABEL_WIDTH = 120;

const sharesAt = (shares, bin) => shares.slice(4 * bin, 4 * bin + 4).map((share) => share / 1000);

// Bins know no routines, so a selection brings out the activity that its routine belongs to.
const soughtActivity = () => (prof.selected() === null ? -1 : ACTIVITIES.indexOf(prof.family(prof.selected())));

// Each row is { label, shares } and any of isCurrent and pick(), and each of its bins a stacked column.
function plot(title, { bins, bin_width: binWidth }, rows, rowHeight) {
  return prof.sized((room) => {
    const width = room - LABEL_WIDTH - 16;
    const gap = rowHeight > 8 ? 2 : 0;
    const [node, context] = prof.canvas(width, rows.length * rowHeight, {
      role: 'img', 'aria-label': title,
      onclick: ({ offsetY }) => rows[Math.floor(offsetY / rowHeight)]?.pick?.(),
      tip({ offsetX, offsetY }) {
        const row = rows[Math.floor(offsetY / rowHeight)];
        const bin = Math.floor((offsetX / width) * bins);
        return row && [row.label, `${format.seconds(bin * binWidth)} to ${format.seconds((bin + 1) * binWidth)}`,
          ...sharesAt(row.shares, bin).map((share, i) => share > 0 && `${prof.FAMILIES[ACTIVITIES[i]]} ${format.percent(share)}`)];
      },
    });
    const sought = soughtActivity();
    const colors = ACTIVITIES.map(prof.themeColor);
    rows.forEach(({ shares }, row) => {
      for (let bin = 0; bin < bins; bin++) {
        const [left, right] = [bin, bin + 1].map((edge) => Math.round((edge * width) / bins));
        let bottom = (row + 1) * rowHeight - gap;
        sharesAt(shares, bin).forEach((share, i) => {
          const height = share * (rowHeight - gap);
          context.fillStyle = colors[i];
          context.globalAlpha = sought < 0 || sought === i ? 1 : 0.3;
          context.fillRect(left, (bottom -= height), right - left, height);
        });
      }
    });
    const every = Math.ceil(16 / rowHeight);
    return el('div.grid', null,
      el('div.labels', { style: { width: `${LABEL_WIDTH}px` } }, rows.map(({ label, isCurrent }, row) =>
        row % every === 0 && el(isCurrent ? 'div.current' : 'div', { style: { top: `${(row + 0.5) * rowHeight}px` } }, label))),
      el('div.cells', null, node,
        rows.map(({ isCurrent }, row) => isCurrent &&
          el('i.marker', { style: { top: `${row * rowHeight}px`, width: `${width}px`, height: `${rowHeight - gap}px` } })),
        prof.ruler({ min: 0, max: bins * binWidth }, width, format.seconds)));
  });
}

function render({ binned, threads }) {
  const [all] = binned;
  const scope = prof.scope();
  const own = binned[scope.slot];
  const rows = all.rows.map(({ first, last, count, shares }) => ({
    shares,
    label: threads.name[first].replace(/^(rank \d+) thread 0$/, '$1') + (count > 1 ? ` +${count - 1}` : ''),
    isCurrent: scope.thread !== null && scope.thread >= first && scope.thread <= last,
    pick: () => threads.detailed.includes(first) && prof.set({ scope: first === scope.thread ? null : first }),
  }));
  const sought = ACTIVITIES[soughtActivity()];
  return [
    sought && el('p.note', null, 'The bins hold activities, not routines. ', prof.routine(prof.selected()),
      ` counts as: ${prof.FAMILIES[sought]}.`),
    !own ? prof.empty(`There is no timeline of ${scope.text}.`) : prof.card(
      scope.slot ? format.capital(scope.text) : 'The whole run',
      `The share of each activity, in bins of ${format.seconds(own.bin_width)}${
        scope.slot ? ', from the start of its process' : rows.length > 1 ? '; the mean of the rows below' : ''}.`,
      plot('Activities', own, [{ label: '0 to 100%', shares: own.all }], 150),
      prof.legend(ACTIVITIES.map((key, i) => ({ color: `var(--${key})`, label: `${key === 'mpi' ? 'MPI, with its start, end and I/O' : prof.FAMILIES[key]} ${format.percent(own.overall[i])}` }))
        .filter((_, i) => own.overall[i] > 0 || all.overall[i] > 0))),
    rows.length > 1 && prof.card('Side by side', 'A gap is a thread that had not begun, or had ended. Click a row to show it above.',
      plot('Side by side', all, rows, Math.max(5, Math.min(44, Math.floor(640 / rows.length))))),
  ];
}

prof.views.push({
  id: 'timeline', title: 'Timeline', group: 'Over time', order: 10, has: (data) => Boolean(data.binned),
  scopes: ['mean'], controls: ['scope'], fixed: { metric: 'Wall time', measure: 'By activity' }, render,
});
