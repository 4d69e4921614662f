// How well threads were used: work beside waiting, and the balance of parallel regions.
const { el, format, columns } = prof;

const COLORS = ['wait', 'violet', 'mpi', 'sky', 'io', 'yellow'];
const MOST_BARS = 32;
const amount = (key, label, bar) => columns.figure(key, label, prof.amount, bar);

// `all` has every cause, so it gives them their colours.
function partsOf(use, all) {
  const causes = Object.keys(all.causes);
  return [['work', use.work], ...Object.entries(use.causes)].map(([name, value], i) => ({
    name, value,
    color: `var(--${i ? (COLORS[causes.indexOf(name)] ?? 'other') : 'compute'})`,
    label: `${name} ${format.percent(value / (use.work + use.waiting))}`,
  }));
}

function threadsCard([all, ...uses], { thread: chosen }) {
  const { name, detailed } = prof.data.threads;
  const shown = detailed.map((thread, i) => [thread, uses[i]]).filter(([thread], i) => i < MOST_BARS || thread === chosen);
  const most = prof.largest(shown.map(([, use]) => use.work + use.waiting));
  return shown.length > 1 && prof.card('By thread',
    shown.length < name.length && `${shown.length} of ${format.plural(name.length, 'thread')}.`,
    el('div.breakdown.thin', null, shown.map(([thread, use]) => [
      el('a', { href: prof.href({ scope: thread }), 'aria-current': thread === chosen && 'true' }, name[thread]),
      prof.stack(partsOf(use, all), most),
      el('span.figure', null, prof.amount(use.work + use.waiting)),
    ])),
    prof.legend(partsOf(all, all).map(({ color, name: label }) => ({ color, label }))));
}

function regionsCard(use, all, scope) {
  const teams = new Map(all.regions.rows.map((team) => [team.region, team]));
  const flat = new Map(prof.rows().map((row) => [row.region, row]));
  const rows = use.regions.rows.map(({ region, caller: from, work, waiting }) =>
    ({ ...flat.get(region), ...teams.get(region), region, from, work: scope.share(work), waiting: scope.share(waiting) }));
  return rows.length > 0 && prof.card('Parallel regions',
    `${prof.sentence(prof.metricName(), scope.text)} Instances, threads and imbalance are the whole team’s.`,
    prof.table({
      id: 'teams', rows, sort: prof.measure(), limit: 15, leftOut: use.regions.left_out,
      columns: [columns.routine('region', 'Region'), columns.routine('from', 'In'), columns.amount(prof.measure()),
        amount('work', 'Work'), amount('waiting', 'Waiting'),
        columns.figure('instances', 'Instances', format.count), columns.figure('threads', 'Threads', format.count),
        {
          ...columns.figure('imbalance', 'Imbalance', format.percent),
          help: 'The part of the busiest thread’s work that even sharing would save.',
        }],
    }));
}

function waitsCard({ waits }, scope) {
  const rows = waits.rows.map((row) =>
    ({ ...row, from: row.caller, time: scope.share(row.time), calls: scope.shareCalls(row.calls) }));
  return rows.length > 0 && prof.card('Waits', prof.sentence(prof.metricName(), scope.text), prof.table({
    id: 'sites', rows, sort: 'time', limit: 15, leftOut: waits.left_out,
    columns: [columns.routine('region', 'Wait'), columns.routine('caller', 'In'),
      { key: 'cause', label: 'Cause' }, amount('time', 'Waiting', true), columns.calls],
  }));
}

function render({ threading }) {
  const scope = prof.scope();
  const uses = threading.map((byMetric) => byMetric[prof.metric()]);
  const [all, use] = [uses[0], uses[scope.slot]];
  const whole = use.work + use.waiting;
  if (!prof.profile() || !whole) return prof.unmeasured();
  const parts = partsOf(use, all);
  const first = all.processes > 1 ? 'on a process’s first thread' : 'on the first thread';
  return [
    all.widest_team > 0 && prof.tiles([
      ['Widest team', format.plural(all.widest_team, 'thread')],
      ['In parallel regions', prof.amount(all.parallel), first],
      ['Serial', prof.amount(all.serial), first],
    ]),
    prof.card('Work and waiting', `${prof.sentence(prof.metricName(), scope.text).slice(0, -1)}: ${prof.amount(scope.share(whole))}.`,
      prof.stack(parts, whole), prof.legend(parts)),
    threadsCard(uses, scope), regionsCard(use, all, scope), waitsCard(use, scope),
  ];
}

prof.views.push({
  id: 'threads', title: 'Threads', group: 'Parallel', order: 50, measure: () => 'inclusive',
  has: (data) => Boolean(data.threading), controls: ['metric', 'scope', 'measure', 'search'], render,
});
