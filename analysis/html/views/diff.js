// What got slower or faster between runs.
const { el, format, columns } = prof;

const VERDICTS = {
  slower: ['span.worse', '▲ slower'], faster: ['span.better', '▼ faster'],
  noise: ['span', 'within noise'], same: ['span', 'the same'],
};

function verdict(row) {
  const [selector, text] = VERDICTS[row.verdict];
  return el(selector, null, text);
}

function render({ diff }) {
  const amount = diff.unit === 'seconds' ? format.seconds : format.count;
  const relative = (change) =>
    change >= 9 ? `${format.count(1 + change)}×` : format.signed(format.percent)(change);
  const names = (runs) => (runs.length > 1 ? `the mean of ${runs.length} runs` : prof.runName(runs[0].path));
  const figures = [
    { key: 'before', label: 'Before', format: amount }, { key: 'after', label: 'After', format: amount },
    {
      key: 'change', label: 'Change', format: format.signed(amount), bar: true,
      color: (row) => (row.change > 0 ? 'var(--gpu)' : 'var(--compute)'),
    },
    {
      key: 'relative_change', label: 'Relative', format: relative,
      cell: (row) => (row.before ? relative(row.relative_change) : 'new'),
    },
    { key: 'verdict', label: 'Verdict', cell: verdict },
    { key: 'calls_before', label: 'Calls before', format: format.count },
    { key: 'calls_after', label: 'Calls after', format: format.count },
  ];
  const withRegions = (rows) => rows.map((row) => ({ ...row, region: prof.findRegion(row) }));
  const { total } = diff;
  return [
    [...diff.before, ...diff.after].filter((run) => !run.whole).map((run) =>
      el('p.warning', null, `${prof.runName(run.path)} is not whole. ${run.condition[0] ?? ''}`)),
    prof.tiles([
      ['Before', amount(total.before), names(diff.before)],
      ['After', amount(total.after), names(diff.after)],
      ['Change', relative(total.relative_change), format.signed(amount)(total.change)],
      ['Verdict', verdict(total), total.p_value === null
        ? 'without repeats, noise is unknown' : `p = ${format.number(total.p_value)}`],
    ]),
    prof.card('Routines', `Exclusive ${diff.metric} of a rank, the largest change first.`, prof.table({
      id: 'diff', rows: withRegions(diff.routines), limit: 20, columns: [columns.foreignRoutine, ...figures],
    })),
    diff.paths.length > 0 && prof.card('Call paths that changed', null, prof.table({
      id: 'diff-paths', rows: withRegions(diff.paths), limit: 10, columns: [columns.path, ...figures.slice(0, 5)],
    })),
    diff.metadata.length > 0 && prof.card('What else differs', null, prof.table({
      id: 'diff-facts', rows: diff.metadata,
      columns: [{ key: 'name', label: 'Name' }, { key: 'before', label: 'Before', class: 'path' },
        { key: 'after', label: 'After', class: 'path' }],
    })),
  ];
}

prof.views.push({
  id: 'diff', title: 'Diff', group: 'Runs', order: 10, has: (data) => Boolean(data.diff),
  controls: ['search'], render,
});
