// How well threads were used: work beside waiting, and the balance of parallel regions.
const { el, format } = prof;

const COLORS = ['compute', 'wait', 'violet', 'mpi', 'sky', 'io', 'yellow'];
const MOST_BARS = 32;

// The whole run has every part, so it gives them their colours.
function divisionCard({ tables: { division } }, all, scope) {
  const names = all.tables.division.rows.map(({ part }) => part);
  const parts = division.rows.map(({ part, share, time }) => ({
    value: share, color: `var(--${COLORS[names.indexOf(part)] ?? 'other'})`,
    label: `${part} ${format.percent(share)}, ${format.seconds(scope.mean(time))}`,
  }));
  return prof.card('Work and waiting', prof.sentence('Wall time', scope.text), prof.stack(parts, 1), prof.legend(parts));
}

function threadsCard({ tables: { threads } }, { thread: chosen }) {
  const { name: names, detailed } = prof.data.threads;
  const rows = threads.rows.filter(({ name }, i) => i < MOST_BARS || name === names[chosen]);
  const most = prof.largest(rows.map(({ work, waiting }) => work + waiting));
  const parts = ({ work, waiting }) => [{ value: work, color: 'var(--compute)', label: 'work' }, { value: waiting, color: 'var(--wait)', label: 'waiting' }];
  const count = threads.rows.length + threads.left_out;
  const label = (name, thread = names.indexOf(name)) => (detailed.includes(thread)
    ? el('a', { href: prof.href({ scope: thread }), 'aria-current': thread === chosen && 'true' }, name) : el('span', null, name));
  return rows.length > 1 && prof.card('By thread',
    `Wall time, and the waiting in it.${rows.length < count ? ` ${rows.length} of ${format.plural(count, 'thread')}.` : ''}`,
    el('div.breakdown.thin', null, rows.map((row) => [
      label(row.name), prof.stack(parts(row), most), el('span.figure', null, `${format.seconds(row.waiting)} waiting`),
    ])),
    prof.legend(parts({})));
}

function render() {
  const scope = prof.scope();
  const [all, own] = [prof.result('openmp', 0), prof.result('openmp')];
  if (!prof.profile() || !own) return prof.unmeasured();
  const other = prof.measure() === 'exclusive' ? 'inclusive' : 'exclusive';
  // These belong to a whole team, whichever of its threads is shown.
  const teams = new Map(all.tables.teams.rows.map((team) => [team.region, team]));
  for (const row of own.tables.teams.rows)
    for (const key of ['instances', 'threads', 'imbalance']) row[key] = teams.get(row.region)?.[key] ?? null;
  // Wall time is that of the working threads, and the tables cover all of them.
  const working = scope.slot ? 1 : all.tables.threads.rows.length + all.tables.threads.left_out;
  const ofWorking = { mean: (value) => (scope.isMean ? value / working : value), text: scope.slot ? scope.text : scope.over(working, 'working thread') };
  return [
    prof.figureTiles(own, ofWorking), divisionCard(own, all, ofWorking), threadsCard(all, scope),
    prof.tableCard(own, 'teams', { limit: 15, hide: ['elapsed', other], lead: prof.measure() }),
    prof.tableCard(own, 'sites', { limit: 15 }),
  ];
}

prof.views.push({
  id: 'threads', title: 'Threads', group: 'Parallel', order: 50, measure: () => 'inclusive',
  has: (data) => Boolean(data.openmp), controls: ['metric', 'scope', 'measure', 'search'], render,
});
