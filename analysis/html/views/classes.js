// Threads that spend their time alike, and those that fit no class.
const { el, format } = prof;

const COLORS = ['compute', 'mpi', 'io', 'wait', 'sky', 'violet', 'yellow'];
const classColor = (index) => `var(--${COLORS[index] ?? 'other'})`;

function traits(row) {
  const amount = prof.data.metrics[0].is_time ? format.seconds : format.count;
  return row.routines.map((trait) =>
    el('div.trait', null, prof.routine(trait.id), el('span', null, amount(trait.amount),
      trait.usual !== null && el('small', null, ` against ${amount(trait.usual)}`))));
}

// The threads in order, coloured by class, with a pin on each outlier.
function band({ classes, outliers }, count) {
  const classOf = Array(count).fill(null);
  classes.forEach(({ members }, index) => members.forEach((thread) => (classOf[thread] = index)));
  const parts = [];
  classOf.forEach((index, thread) => {
    if (thread && index === classOf[thread - 1]) parts.at(-1).value++;
    else parts.push({
      value: 1,
      color: index === null ? 'var(--sunken)' : classColor(index),
      label: [index === null ? 'No class' : `Class ${index + 1}`, `from ${prof.data.threads.name[thread]}`],
    });
  });
  return el('div.band', null, prof.stack(parts, count), outliers.map(({ index, name }) =>
    el('b', { style: { left: `${(100 * (index + 0.5)) / count}%` }, tip: () => ['Outlier', name] }, '▼')));
}

function render({ classes: found, threads }) {
  const noun = prof.noun();
  const traitColumn = (label) => ({ key: 'routines', label, class: 'name', cell: traits });
  return [
    prof.card('Classes', `The ${noun}s in order, grouped by how they spend their exclusive ${found.metric}.`,
      band(found, threads.name.length),
      prof.table({
        id: 'classes', isOrdered: true,
        rows: found.classes.map((row, index) => ({ ...row, index })),
        columns: [
          {
            key: 'index', label: 'Class',
            cell: ({ index }) => el('span.routine', null, prof.swatch(classColor(index)), `Class ${index + 1}`),
          },
          { key: 'size', label: 'Size', format: format.count },
          { key: 'description', label: 'Members', class: 'path' },
          { key: 'exemplar', label: 'Typical', cell: (row) => prof.thread(row.exemplar.index) },
          traitColumn('Largest routines, or the differences from class 1'),
        ],
      })),
    prof.card('Outliers', `The distance is the time spent where the nearest class does not, as a share of the longest ${noun}’s.`,
      !found.outliers.length ? prof.empty(`Every ${noun} fits a class.`) : prof.table({
        id: 'outliers', rows: found.outliers, isOrdered: true,
        columns: [
          { key: 'name', label: 'Outlier', cell: (row) => prof.thread(row.index) },
          { key: 'host', label: 'Host', value: (row) => threads.host[row.index] || null },
          { key: 'distance', label: 'Distance', format: format.percent, bar: true },
          { key: 'class', label: 'Nearest', value: (row) => `Class ${row.nearest_class + 1}` },
          traitColumn('Differences'),
        ],
      })),
  ];
}

prof.views.push({
  id: 'classes', title: 'Classes and outliers', group: 'Parallel', order: 20,
  has: (data) => Boolean(data.classes), render,
});
