// How the run was made, and all that this report merged or left out.
const { el, format } = prof;

const KEYS = [
  ['[  ]', 'The view before or after'],
  ['/', 'Search'],
  ['r  f  t  g  s', 'The selected routine in Routines, the Flame graph, the Call tree, the Call graph or Source'],
  ['Esc', 'Clear the selected routine'],
  ['Arrows, Enter', 'Move in a table, tree or map, and select'],
  ['+  −  0', 'Zoom the trace in, out and to the whole'],
];

const withUnit = ([name, value]) => [name, name === 'node memory' && value > 0 ? format.bytes(Number(value)) : value];

const pairs = (id, labels, entries, isOrdered) =>
  prof.table({
    id, isOrdered, limit: 500,
    rows: entries.map(([name, value]) => ({ name, value })),
    columns: [{ key: 'name', label: labels[0] }, { key: 'value', label: labels[1], class: 'path' }],
  });

prof.views.push({
  id: 'about', title: 'About the run', group: 'Overview', order: 20, controls: ['search'],
  render: ({ run, facts, notes }) => [
    notes.length > 0 && prof.card('Where this report aggregates', null,
      pairs('notes', ['View', 'Note'], notes.map(({ view, text }) =>
        [prof.views.find(({ id }) => id === view)?.title ?? view, text]), true)),
    prof.card('Metadata', run.processes > 1 && 'Of the first process.',
      pairs('facts', ['Name', 'Value'], [['run', run.path], ['exit status', run.exit_status ?? 'not recorded'], ...Object.entries(facts).map(withUnit)])),
    prof.card('Keys', null, pairs('keys', ['Key', 'Action'],
      KEYS.map(([key, action]) => [el('code', null, key), action]), true)),
  ],
});
