// Source, with the figures of its routines, loops and sampled lines, and the place of a crash.
const { el, format } = prof;

const CHUNK = 200; // lines that the browser lays out only when they come into sight
const NEAR = 16; // lines below a target that are in sight with it

// A sampled run's lines in a file, by number.
function sampledLines(data, name) {
  const scope = prof.scope();
  const lines = data.lines?.[scope.slot];
  const amounts = new Map();
  lines?.file.forEach((file, i) => {
    const line = lines.line[i];
    if (file === name) amounts.set(line, (amounts.get(line) ?? 0) + scope.share(lines[prof.measure()][i], 0));
  });
  return amounts;
}

// The file and line to show: those asked for, or the selected routine's, the crash's or the hottest.
function target(data, rows) {
  const indexOf = (name) => data.files.findIndex((file) => file.name === name);
  const asked = prof.position('file', data.files.length);
  const hottest = rows.filter((row) => asked === null || data.regions[row.region].file === data.files[asked].name)
    .sort((a, b) => b.exclusive - a.exclusive).map((row) => data.regions[row.region]);
  if (asked !== null) return [asked, prof.position('line', Infinity) ?? hottest[0]?.line];
  const hasText = (place) => data.files[indexOf(place.file)]?.text !== undefined;
  const chosen = data.regions[prof.selected()];
  const places = [...(data.crash?.frames ?? []), ...hottest];
  const place = chosen && indexOf(chosen.file) >= 0 ? chosen : places.find(hasText);
  return place ? [indexOf(place.file), place.line] : [0, 1];
}

function annotation(row) {
  const region = prof.data.regions[row.region];
  return el('button.annotation', {
    'aria-pressed': String(row.region === prof.selected()), 'data-key': `routine-${row.region}`,
    onclick: () => prof.set({ routine: row.region, file: null, line: null }),
    tip: () => prof.describe(row),
  }, `${region.kind === 'sample' ? 'sampled' : region.kind} ${prof.marked(row, prof.measure())}`,
  row.calls > 0 && ` · ${format.plural(row.calls, 'call')}`);
}

// In a long routine, its hottest line says more than its first.
function landing(data, rows, samples, line) {
  const region = rows.map((row) => data.regions[row.region]).find((each) => each.line === line);
  if (!region || prof.get('line') || data.crash) return line;
  const [hottest] = [...samples].filter(([number]) => number >= line && number <= region.last_line)
    .sort((a, b) => b[1] - a[1])[0] ?? [line];
  return hottest - line > NEAR ? hottest : line;
}

function listing(data, file, rows, targetLine) {
  const samples = sampledLines(data, file.name);
  const most = prof.largest([...samples.values()]);
  const starts = new Map();
  for (const row of rows) {
    const { line } = data.regions[row.region];
    starts.set(line, [...(starts.get(line) ?? []), row]);
  }
  const chosen = data.regions[prof.selected()];
  const isChosen = (number) =>
    chosen?.file === file.name && number >= chosen.line && number <= Math.max(chosen.line, chosen.last_line);
  const frames = data.crash?.frames.filter((frame) => frame.line) ?? [];
  const line = (text, number) => {
    const frame = frames.findIndex((each) => each.file === file.name && each.line === number);
    const amount = samples.get(number);
    const isFound = prof.query() && text.toLowerCase().includes(prof.query());
    const kind = frame >= 0 ? '.crashed' : isFound ? '.found' : isChosen(number) ? '.chosen' : '';
    return el(`div.source-line${kind}`, { 'data-line': number },
      samples.size > 0 && el('span.samples', { style: { '--share': `${(100 * amount) / most || 0}%` } },
        amount > 0 && `≈ ${format.seconds(amount)}`),
      el('span.number', null, number), el('code', null, text),
      (frame >= 0 || starts.has(number)) && el('span.annotations', null,
        frame >= 0 && el('span.annotation', null,
          frames[frame].is_definition ? 'running at the crash' : frame ? 'on the crash’s stack' : 'crashed here'),
        starts.get(number)?.sort((a, b) => b.inclusive - a.inclusive).slice(0, 2).map(annotation)));
  };
  const lines = file.text.replace(/\r?\n$/, '').split(/\r?\n/);
  const found = prof.query() ? lines.findIndex((text) => text.toLowerCase().includes(prof.query())) + 1 : 0;
  const box = el('div.listing', { tabindex: 0, 'aria-label': file.name });
  for (let first = 0; first < lines.length; first += CHUNK) {
    const chunk = lines.slice(first, first + CHUNK);
    box.append(el('div.chunk', { style: { height: `${20 * chunk.length}px` } },
      chunk.map((text, i) => line(text, first + i + 1))));
  }
  queueMicrotask(() => box.scrollTo(0, 20 * ((found || landing(data, rows, samples, targetLine) || 1) - 6)));
  return box;
}

function fileList(data, rows, current) {
  const amounts = prof.rest().byFile;
  for (const row of rows) {
    const { file } = data.regions[row.region];
    amounts.set(file, (amounts.get(file) ?? 0) + row.exclusive);
  }
  const files = data.files
    .map((file, index) => ({ ...file, index }))
    .filter(({ absence, index }) => !absence || index === current)
    .sort((a, b) => (amounts.get(b.name) ?? 0) - (amounts.get(a.name) ?? 0));
  return el('div.files', null, files.map(({ name, index }) =>
    el('a', {
      href: prof.href({ file: index, line: null }), 'aria-current': index === current && 'true',
      'data-key': `file-${index}`, tip: () => [name],
    }, el('span', null, format.baseName(name)), amounts.has(name) && el('small', null, prof.amount(amounts.get(name))))));
}

function crashCard({ crash, files = [] }) {
  const place = (frame) => {
    const file = files.findIndex(({ name }) => name === frame.file);
    return file < 0 ? format.place(frame) : el('a', { href: prof.href({ file, line: frame.line }) }, format.place(frame));
  };
  return prof.card('Crash', crash.description, crash.frames.length > 0 && prof.table({
    id: 'crash', isOrdered: true, limit: 8,
    rows: crash.frames.map((frame) =>
      ({ ...frame, name: frame.routine, region: prof.findRegion({ ...frame, name: frame.routine }) })),
    columns: [
      {
        key: 'routine', label: 'Call stack, innermost first', class: 'name',
        cell: (frame) => [prof.columns.foreignRoutine.cell(frame), frame.repeats > 0 && ` (and ${format.count(frame.repeats)} more times)`],
      },
      { key: 'file', label: 'Place', class: 'path', cell: place },
    ],
  }));
}

function fileCards(data) {
  const rows = prof.rows();
  const [index, line] = target(data, rows);
  const file = data.files[index];
  const own = rows.filter((row) => data.regions[row.region].file === file.name);
  const scope = prof.scope();
  const chosen = data.regions[prof.selected()];
  const leftOut = data.lines?.[scope.slot]?.left_out;
  return el('div.source', null,
    prof.card('Files', prof.sentence(`Exclusive ${prof.metricName()}`, scope.text), fileList(data, rows, index)),
    prof.card(file.name,
      `${prof.sentence(`${prof.measure()} ${prof.metricName()}`, scope.text)} ${data.lines
        ? 'The margin has each line’s sampled time, without waits for a core.' : 'Run with PROF_SAMPLING=1 for the time on each line.'}`,
      chosen && !data.files.some(({ name }) => name === chosen.file) && el('p.warning', null, `${format.short(chosen.name)} has no source.`),
      file.changed && el('p.warning', null, 'This file changed after the run began, so lines may have moved.'),
      file.absence ? prof.empty(file.absence) : listing(data, file, own, line),
      leftOut > 0 && el('p.footnote', null, `The report leaves out the ${format.plural(leftOut, 'coldest line')}.`)));
}

prof.views.push({
  id: 'source', title: 'Source', group: 'Code', order: 50, followsRoutine: true,
  measure: () => 'inclusive',
  has: (data) => Boolean(data.crash || data.files?.some((file) => !file.absence)),
  controls: ['metric', 'scope', 'measure', 'search'],
  render: (data) => [data.crash && crashCard(data), data.files && fileCards(data)],
});
