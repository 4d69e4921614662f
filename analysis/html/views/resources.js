// Memory and leaks, I/O by file, and atomic events.
const { format, columns } = prof;

const bytes = (key, label, bar) => columns.figure(key, label, format.bytes, bar);
const count = (key, label) => columns.figure(key, label, format.count);
const caption = (text) => prof.sentence(text, prof.scope().text);

// The figures that add up over threads; the others are extremes, rates and means already.
const ADDITIVE = ['allocations', 'allocated', 'held_at_peak', 'leaked', 'leaked_blocks', 'calls', 'bytes', 'seconds', 'count', 'sum'];

function inScope(row, { shareCalls } = prof.scope()) {
  return Object.fromEntries(Object.entries(row).map(([key, value]) => [key,
    key === 'read' || key === 'write' ? inScope(value, { shareCalls }) : ADDITIVE.includes(key) && value ? shareCalls(value) : value]));
}

function table(id, { rows, left_out: leftOut }, sort, shown) {
  const scope = prof.scope();
  return prof.table({ id, rows: rows.map((row) => inScope(row, scope)), leftOut, sort, columns: shown, limit: 25 });
}

function memory(use) {
  const total = inScope(use.total);
  const place = [columns.routine(), columns.path];
  return [
    prof.tiles([
      use.resident > 0 && ['Peak resident', format.bytes(use.resident), 'of the largest process'],
      use.high_water > 0 && ['Heap high-water mark', format.bytes(use.high_water), 'of the largest process'],
      ['Allocated', format.bytes(total.allocated), `in ${format.plural(total.allocations, 'block')}`],
      use.leaks && ['Leaked', format.bytes(total.leaked), `in ${format.plural(total.leaked_blocks, 'block')}`],
    ]),
    prof.card('Allocations', caption('By call path'), table('heap', use.paths, 'allocated',
      [...place, bytes('allocated', 'Allocated', true), count('allocations', 'Blocks'),
        bytes('largest', 'Largest'), ...(use.high_water > 0 ? [bytes('held_at_peak', 'Held at peak')] : [])])),
    use.leaks && prof.card('Leaks', caption('Blocks never freed, by the path that allocated them'),
      table('leaks', use.leaks, 'leaked', [...place, bytes('leaked', 'Leaked', true), count('leaked_blocks', 'Blocks')])),
  ];
}

function io({ total: sums, files, paths }) {
  const total = inScope(sums);
  const of = (operation, key, label, text) => ({
    key: `${operation}-${key}`, label, format: text,
    value: (row) => (row[operation].calls ? row[operation][key] : null),
  });
  const figures = [
    { key: 'seconds', label: 'Time', format: format.seconds, bar: true, color: () => 'var(--io)' },
    of('read', 'bytes', 'Read', format.bytes), of('read', 'calls', 'Reads', format.count),
    of('write', 'bytes', 'Written', format.bytes), of('write', 'calls', 'Writes', format.count),
  ];
  const file = { key: 'file', label: 'File', class: 'path' };
  const tiles = (done, doing, { bytes: size, calls, bandwidth }) => [
    [done, format.bytes(size), `in ${format.plural(calls, 'call')}`],
    [`${doing} rate`, format.rate(calls ? bandwidth : null), 'while in those calls'],
  ];
  return [
    prof.tiles([...tiles('Read', 'Read', total.read), ...tiles('Written', 'Write', total.write)]),
    prof.card('Files', caption('The time includes opening, seeking and syncing'), table('files', files, 'seconds',
      [file, ...figures, of('read', 'bandwidth', 'Read rate', format.rate), of('write', 'bandwidth', 'Write rate', format.rate)])),
    prof.card('Call paths', caption('For each file'), table('io', paths, 'seconds', [file, columns.path, ...figures])),
  ];
}

function events({ totals, contexts }) {
  const name = { key: 'name', label: 'Event', class: 'path', value: (row) => prof.data.regions[row.region].name };
  const figures = Object.entries({ min: 'Min', mean: 'Mean', max: 'Max', deviation: 'Std. dev.', sum: 'Sum' })
    .map(([key, label]) => ({ key, label, format: format.number }));
  return [
    prof.card('Atomic events', caption('Each in the unit that its name gives, and message sizes in bytes'),
      table('events', totals, 'count', [name, count('count', 'Count'), ...figures])),
    contexts.rows.length > 0 && prof.card('By call path', null,
      table('contexts', contexts, 'count', [name, columns.path, count('count', 'Count'), ...figures])),
  ];
}

const VIEWS = [
  ['memory', 'Memory', memory, 'Bytes'], ['io', 'I/O', io, 'Wall time and bytes'], ['events', 'Events', events, 'Each event’s own'],
];

for (const [order, [id, title, show, metric]] of VIEWS.entries()) {
  prof.views.push({
    id, title, group: 'Resources', order: 10 * (order + 1), has: (data) => Boolean(data[id]),
    scopes: ['sum', 'mean'], controls: ['scope', 'search'], fixed: { metric, measure: 'Exclusive' },
    render(data) {
      const own = data[id][prof.scope().slot];
      return own ? show(own) : prof.empty(`Nothing was recorded on ${prof.scope().text}.`);
    },
  });
}
