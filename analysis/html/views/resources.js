// Memory and leaks, I/O by file, and atomic events.
const { format } = prof;

const SERIES = [['resident', 'Resident size', 'var(--compute)'], ['heap', 'Heap, as asked for', 'var(--mpi)']];

function memoryOverTime({ title, rows }) {
  const tip = (row) => [format.seconds(row.seconds), ...SERIES.map(([key, label]) => `${label} ${format.bytes(row[key])}`)];
  return prof.card(title, 'Each point has the most that was reached since the one before.',
    prof.chart({
      title,
      x: { max: rows.at(-1).seconds, format: format.seconds, label: 'Time' },
      y: { max: 1.08 * prof.largest(rows.flatMap((row) => [row.resident, row.heap])), format: format.bytes, label: 'Memory' },
    }, ({ line, dot }) => SERIES.map(([key, , color]) => [
      line(rows.map((row) => [row.seconds, row[key]]), color),
      rows.map((row) => dot(row.seconds, row[key], 'transparent', { tip: tip(row) })),
    ])),
    prof.legend(SERIES.map(([, label, color]) => ({ color, label }))));
}

const VIEWS = [['memory', 'Memory', 'Bytes', { history: memoryOverTime }], ['io', 'I/O', 'Wall time and bytes'], ['events', 'Events', 'Each event’s own']];

for (const [order, [id, title, metric, charts]] of VIEWS.entries())
  prof.addResultView({ id, title, charts, group: 'Resources', order: 10 * (order + 1), fixed: { metric, measure: 'Exclusive' } });
