// What got slower or faster between runs.
const { el, format, columns } = prof;

const VERDICTS = {
  slower: ['span.worse', '▲ slower', '▲ more'], faster: ['span.better', '▼ faster', '▼ fewer'],
  noise: ['span', 'within noise'], same: ['span', 'the same'], slight: ['span', 'too small to matter'],
  unknown: ['span', 'not comparable'],
};

function verdict(row) {
  const [selector, text, ofCount = text] = VERDICTS[row.verdict];
  return el(selector, null, prof.data.metrics[prof.metric()].is_time ? text : ofCount);
}

function withPath(row) {
  const steps = row.steps.map((routine) => prof.withRoutine({ routine }));
  return { ...row, path: steps.map(({ name, region: id }) => ({ name, id })), region: steps.at(-1).region };
}

function draw({ [prof.measure()]: diff }, scopeText) {
  const { amount } = prof;
  const { sides } = prof.data.series;
  const caption = prof.sentence(`${prof.measure()} ${prof.metricName()}`, scopeText);
  const relative = (change) =>
    change >= 1 ? `${format.count(1 + change)}×` : format.signed(format.percent)(change);
  const names = (runs) => (runs.length > 1 ? `the mean of ${runs.length} runs` : prof.runName(runs[0].path));
  const mark = (row) => prof.mark(row.flags, prof.measure());
  const figures = [
    { key: 'before', label: 'Before', format: amount, mark }, { key: 'after', label: 'After', format: amount, mark },
    {
      key: 'change', label: 'Change', format: format.signed(amount), bar: true,
      color: (row) => (row.change > 0 ? 'var(--gpu)' : 'var(--compute)'),
    },
    {
      key: 'relative_change', label: 'Relative', format: relative,
      cell: (row) => (row.before ? relative(row.relative_change) : 'new'),
    },
    { key: 'verdict', label: 'Verdict', cell: verdict },
    columns.callsIn('calls_before', 'Calls before'), columns.callsIn('calls_after', 'Calls after'),
  ];
  const { total } = diff;
  return [
    prof.tiles([
      ['Before', amount(total.before), names(sides.before)],
      ['After', amount(total.after), names(sides.after)],
      ['Change', relative(total.relative_change), format.signed(amount)(total.change)],
      ['Verdict', verdict(total), total.verdict === 'unknown' ? 'a run did not get to its end' : total.p_value === null
        ? 'without repeats, noise is unknown' : `p = ${format.number(total.p_value)}`],
    ]),
    prof.card('Routines', `${caption} The largest change is first.`, prof.table({
      id: 'diff', rows: diff.routines.rows.map(prof.withRoutine), leftOut: diff.routines.left_out, limit: 20,
      columns: [columns.foreignRoutine, ...figures],
    })),
    diff.paths.rows.length > 0 && prof.card('Call paths that changed', caption, prof.table({
      id: 'diff-paths', rows: diff.paths.rows.map(withPath), leftOut: diff.paths.left_out, limit: 10,
      columns: [columns.path, ...figures.slice(0, 5)],
    })),
    sides.metadata.length > 0 && prof.card('What else differs', null, prof.table({
      id: 'diff-facts', rows: sides.metadata,
      columns: [{ key: 'name', label: 'Name' }, { key: 'before', label: 'Before', class: 'path' },
        { key: 'after', label: 'After', class: 'path' }],
    })),
  ];
}

prof.views.push({
  id: 'diff', title: 'Diff', group: 'Runs', order: 10, has: (data) => Boolean(data.series),
  scopes: prof.WHOLE_RUN, controls: ['metric', 'scope', 'measure', 'search'],
  render: () => prof.acrossRuns('diff', draw),
});
