// Memory and leaks, I/O by file, and atomic events. Their figures are sums, never means.
const { format, columns } = prof;

const bytes = (key, label, bar) => ({ key, label, bar, format: format.bytes });
const count = (key, label) => ({ key, label, format: format.count });
const caption = (text) => prof.sentence(text, prof.scope().sumText);

const table = (id, { rows, left_out: leftOut }, sort, shown) =>
  prof.table({ id, rows, leftOut, sort, columns: shown, limit: 25 });

function memory(use) {
  const { total } = use;
  const place = [columns.routine(), columns.path];
  return [
    prof.tiles([
      ['Peak resident', format.bytes(use.resident), 'of the largest process'],
      ['Heap high-water mark', format.bytes(use.high_water), 'of the largest process'],
      ['Allocated', format.bytes(total.allocated), `in ${format.plural(total.allocations, 'block')}`],
      use.leaks && ['Leaked', format.bytes(total.leaked), `in ${format.plural(total.leaked_blocks, 'block')}`],
    ]),
    prof.card('Allocations', caption('By call path'), table('heap', use.paths, 'allocated',
      [...place, bytes('allocated', 'Allocated', true), count('allocations', 'Blocks'),
        bytes('largest', 'Largest'), bytes('held_at_peak', 'Held at peak')])),
    use.leaks && prof.card('Leaks', caption('Blocks never freed, by the path that allocated them'),
      table('leaks', use.leaks, 'leaked', [...place, bytes('leaked', 'Leaked', true), count('leaked_blocks', 'Blocks')])),
  ];
}

function io({ total, files, paths }) {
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

for (const [order, [id, title, show]] of [['memory', 'Memory', memory], ['io', 'I/O', io], ['events', 'Events', events]].entries()) {
  prof.views.push({
    id, title, group: 'Resources', order: 10 * (order + 1), has: (data) => Boolean(data[id]),
    controls: ['threads', 'search'],
    render(data) {
      const own = data[id][prof.scope().slot];
      return own ? show(own) : prof.empty(`Nothing was recorded on ${prof.scope().text}.`);
    },
  });
}
