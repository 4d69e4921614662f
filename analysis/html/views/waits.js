// Who causes the waiting, where it is felt, and the critical path.
const { el, format } = prof;

const COLORS = ['mpi', 'violet', 'io', 'sky', 'yellow', 'gpu'];

function sharesCard({ rows }) {
  const parts = rows.slice(0, COLORS.length).map(({ region, share }, i) => ({
    value: share, color: `var(--${COLORS[i]})`, label: `${format.short(prof.data.regions[region].name)} ${format.percent(share)}`,
  }));
  const rest = 1 - prof.sum(parts.map(({ value }) => value));
  if (rest >= 0.0005) parts.push({ value: rest, color: 'var(--other)', label: `the rest ${format.percent(rest)}` });
  return rows.length > 0 && prof.card('Waiting by its cause', null, prof.stack(parts, 1), prof.legend(parts));
}

function render() {
  const waits = prof.result('waits', 0);
  return [
    el('p.note', null, waits.lead), waits.note && el('p.note', null, waits.note), sharesCard(waits.tables.causes),
    Object.keys(waits.tables).map((id) => prof.tableCard(waits, id, { limit: 10 })),
    prof.offers('trace') && el('p.footnote', null, el('a', { href: prof.href({ view: 'trace' }) }, 'The trace'), ' shows the critical path as a line.'),
  ];
}

prof.views.push({
  id: 'waits', title: 'Waits', group: 'Parallel', order: 45, has: (data) => Boolean(data.waits), controls: ['search'],
  fixed: { metric: 'Wall time', scope: 'Summed over all', measure: 'Exclusive' }, render,
});
