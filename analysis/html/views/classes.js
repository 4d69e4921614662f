// Threads that spend their time alike, and those that fit no class.
const { el, format } = prof;

const COLORS = ['compute', 'mpi', 'io', 'wait', 'sky', 'violet', 'yellow'];
const MOST_STRIPES = 1500;
const classColor = (index) => `var(--${COLORS[index] ?? 'other'})`;

const traits = (row) =>
  row.routines.map((trait) =>
    el('div.trait', null, prof.routine(trait.id), el('span', null, prof.markOf(trait.id), prof.amount(trait.amount),
      trait.usual !== null && el('small', null, ` against ${prof.amount(trait.usual)}`))));

const className = (index) => (index === null ? 'Not compared' : index < 0 ? 'Outlier' : `Class ${index + 1}`);

// The threads in order, coloured by class, with a pin on each outlier and on the chosen thread.
function band({ class_of: classOf, outliers }, chosen) {
  const { name } = prof.data.threads;
  const step = Math.ceil(classOf.length / MOST_STRIPES);
  const parts = [];
  for (let thread = 0; thread < classOf.length; thread += step) {
    const index = classOf[thread];
    if (thread && index === classOf[thread - step]) parts.at(-1).value += step;
    else parts.push({
      value: step, label: [className(index), `from ${name[thread]}`],
      color: index === null || index < 0 ? 'var(--sunken)' : classColor(index),
    });
  }
  const pin = (selector, thread) => el(selector, {
    style: { left: `${(100 * (thread + 0.5)) / classOf.length}%` },
    tip: () => [name[thread], className(classOf[thread])],
  }, '▼');
  return el('div.band', null, prof.stack(parts, classOf.length),
    outliers.map(({ index }) => pin('b', index)), chosen !== null && pin('b.current', chosen));
}

function render({ classes, threads }) {
  const found = classes[prof.metric()][prof.measure()];
  if (!found.classes.length) return prof.unmeasured();
  const noun = prof.noun();
  const { thread, text } = prof.scope();
  const own = found.class_of[thread];
  const traitColumn = (label) => ({ key: 'routines', label, class: 'name', cell: traits });
  return [
    thread !== null && el('p.note', null, prof.sentence(
      `${text} ${own === null ? 'was not compared' : own < 0 ? 'is an outlier' : `is in class ${own + 1}`}`)),
    prof.card('Classes', `The ${noun}s in order, grouped by their routines’ ${prof.measure()} ${prof.metricName()}.`,
      band(found, thread),
      prof.table({
        id: 'classes', isOrdered: true,
        rows: found.classes.map((row, index) => ({ ...row, index, isCurrent: index === own })),
        columns: [
          {
            key: 'index', label: 'Class',
            cell: ({ index }) => el('span.routine', null, prof.swatch(classColor(index)), className(index)),
          },
          { key: 'size', label: 'Size', format: format.count },
          { key: 'description', label: 'Members', class: 'path' },
          { key: 'exemplar', label: 'Typical', cell: (row) => prof.thread(row.exemplar.index) },
          traitColumn('Largest routines, or the differences from class 1'),
        ],
      })),
    prof.card('Outliers',
      `The distance is what one spends where the nearest class does not, as a share of the largest ${noun}’s whole.${
        prof.measure() === 'inclusive' ? ' A difference counts once for each routine that it lies under.' : ''}`,
      !found.outliers.length ? prof.empty(`Every ${noun} fits a class.`) : prof.table({
        id: 'outliers', isOrdered: true, leftOut: found.left_out,
        rows: found.outliers.map((row) => ({ ...row, isCurrent: row.index === thread })),
        columns: [
          { key: 'name', label: 'Outlier', cell: (row) => prof.thread(row.index) },
          { key: 'host', label: 'Host', value: (row) => threads.host[row.index] || null },
          { key: 'distance', label: 'Distance', format: format.percent, bar: true },
          { key: 'class', label: 'Nearest', value: (row) => className(row.nearest_class) },
          traitColumn('Differences'),
        ],
      })),
  ];
}

prof.views.push({
  id: 'classes', title: 'Classes and outliers', group: 'Parallel', order: 20,
  has: (data) => Boolean(data.classes), scopes: ['all'], controls: ['metric', 'scope', 'measure'], render,
});
