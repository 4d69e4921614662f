// The flat profile, with each routine's spread over the threads.
const { el, format, columns } = prof;

function spreadColumns({ region, [prof.measure()]: byMetric }) {
  const figures = byMetric[prof.metric()];
  const place = new Map(region.map((id, i) => [id, i]));
  const of = (row, key) => figures[key][place.get(row.region)];
  const range = (row) => {
    // In a large run, one rank may have a row that the whole run has not.
    if (!place.has(row.region)) return '–';
    const at = (key) => (100 * of(row, key)) / (of(row, 'max') || 1);
    return el('span.range', {
      tip: () => [
        `Over the ${prof.noun()}s`,
        ...['min', 'mean', 'max', 'deviation'].map((key) => `${key} ${prof.amount(of(row, key))}`),
      ],
    },
    el('i', { style: { left: `${at('min')}%`, width: `${at('max') - at('min')}%` } }),
    el('b', { style: { left: `${Math.min(100, at('mean'))}%` } }));
  };
  return [
    {
      key: 'imbalance', label: 'Spread', format: format.percent, cell: range,
      value: (row) => of(row, 'imbalance'),
      help: 'From the least to the most, on a scale from 0, with a tick at the mean. Sorts by imbalance.',
    },
    { key: 'max', label: 'Max', value: (row) => of(row, 'max'), format: prof.amount, mark: (row) => prof.markOf(row.region) },
    {
      key: 'holder', label: 'Max on',
      value: (row) => prof.data.threads.name[of(row, 'holder')],
      cell: (row) => prof.thread(of(row, 'holder')),
    },
  ];
}

function render({ spread }) {
  if (!prof.profile()) return prof.unmeasured();
  const rows = prof.rows();
  const measure = prof.measure();
  const rest = prof.rest();
  const others = prof.sum([...rest.byFile.values()]);
  const whole = others + prof.sum(rows.map((row) => row.exclusive));
  const shares = prof.profile().shares?.[prof.metric()][measure];
  return prof.card('Flat profile', prof.sentence(prof.metricName(), prof.scope().text),
    prof.table({
      id: 'routines', rows, sort: measure,
      columns: [
        columns.placed,
        {
          key: 'share', label: 'Share', value: (row) => (shares ? shares[row.index] : row[measure] / whole), format: format.percent,
          help: shares && 'Of the working threads’ whole, as in the summary. What other threads do is not in it.',
        },
        columns.amount('exclusive'), columns.amount('inclusive'), columns.calls,
        {
          key: 'each', label: 'Per call', format: prof.amount,
          value: (row) => (row.calls ? row[measure] / row.calls : null),
          mark: (row) => prof.mark(row.flags, measure),
        },
        ...(spread ? spreadColumns(spread) : []),
      ],
    }),
    rest.count > 0 && el('p.footnote', null,
      `The report leaves out ${format.plural(rest.count, 'smaller routine')}, with ${prof.amount(others)} exclusive in all (${format.percent(others / whole)}).`),
    prof.familyLegend(rows.map((row) => row.region)));
}

prof.views.push({
  id: 'routines', title: 'Routines', group: 'Code', order: 10, followsRoutine: true,
  controls: ['metric', 'scope', 'measure', 'search'], render,
});
