// How well threads were used: work beside waiting, and the balance of parallel regions.
const { format, columns } = prof;

const COLORS = ['wait', 'violet', 'mpi', 'sky', 'io', 'yellow'];
const seconds = (key, label, bar) => ({ key, label, bar, format: format.seconds });

function render({ threading }) {
  const whole = threading.work + threading.waiting;
  const parts = [['work', threading.work], ...Object.entries(threading.causes)].map(([name, value], i) => ({
    value,
    color: `var(--${i ? (COLORS[i - 1] ?? 'other') : 'compute'})`,
    label: `${name} ${format.percent(value / whole)}`,
  }));
  return [
    threading.widest_team > 0 && prof.tiles([
      ['Widest team', format.plural(threading.widest_team, 'thread')],
      ['In parallel regions', format.seconds(threading.parallel)],
      ['Serial', format.seconds(threading.serial)],
    ]),
    prof.card('Work and waiting', `Of ${format.seconds(whole)}, summed over the threads.`,
      prof.stack(parts, whole), prof.legend(parts)),
    threading.regions.length > 0 && prof.card('Parallel regions', 'Work and waiting are summed over the threads.',
      prof.table({
        id: 'teams', rows: threading.regions, sort: 'elapsed',
        columns: [columns.routine('region', 'Region'), seconds('elapsed', 'Elapsed', true),
          { key: 'instances', label: 'Instances', format: format.count },
          { key: 'threads', label: 'Threads', format: format.count },
          seconds('work', 'Work'), seconds('waiting', 'Waiting'),
          {
            key: 'imbalance', label: 'Imbalance', format: format.percent,
            help: 'The part of the busiest thread’s work that even sharing would save.',
          }],
      })),
    threading.waits.length > 0 && prof.card('Waits', 'Summed over the threads.', prof.table({
      id: 'sites', rows: threading.waits, sort: 'time',
      columns: [columns.routine('region', 'Wait'), columns.routine('caller', 'In'),
        { key: 'cause', label: 'Cause' }, seconds('time', 'Time', true), columns.calls],
    })),
  ];
}

prof.views.push({
  id: 'threads', title: 'Threads', group: 'Parallel', order: 50,
  has: (data) => Boolean(data.threading), controls: ['search'], render,
});
