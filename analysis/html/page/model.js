// The data as the reader has chosen to see it: a metric, a measure, a scope and a routine.
const { el, format } = prof;

const EXCLUSIVE_ESTIMATED = 1;
const INCLUSIVE_ESTIMATED = 2;
const INCLUSIVE_PARTIAL = 4;

const metric = () => prof.position('metric', prof.data.metrics.length) ?? 0;
const measure = () =>
  prof.option('measure', [prof.view().measure?.(prof.data) ?? 'exclusive', 'exclusive', 'inclusive']);
const selected = () => prof.position('routine', prof.data.regions.length);
const amount = (value) => (prof.data.metrics[metric()].is_time ? format.seconds : format.count)(value);

// "rank" or "thread".
const noun = () => prof.data.threads.noun.slice(0, -1);

// The ways in which the view can take the threads together; the first is its own default.
const togethers = () => prof.view().scopes ?? ['mean', 'sum'];

// `slot` is its place in a section that page_by_scope made. Such a section holds sums, so a mean
// is what `share` leaves of an amount, and `mean` of a count.
function scope() {
  const { threads, metrics } = prof.data;
  const thread = prof.position('scope', threads.name.length);
  const slot = threads.detailed.indexOf(thread) + 1;
  const together = prof.option('scope', togethers());
  const isMean = !slot && together === 'mean';
  const over = (count, unit) =>
    count > 1 ? `${isMean ? 'mean' : 'summed'} over ${format.plural(count, unit)}` : '';
  return {
    slot, isMean, together, over,
    thread: slot ? thread : null,
    share: (value, m = metric()) => (isMean ? value / metrics[m].threads : value),
    mean: (sum) => (isMean ? sum / threads.measured : sum),
    text: slot ? threads.name[thread] : over(threads.measured, noun()),
  };
}

// The same for a section that page_by_process made, whose sum is over `count` processes.
function processScope(count) {
  const own = scope();
  const { name, rank } = prof.data.threads;
  const unit = prof.data.run.ranks ? 'rank' : 'process';
  return {
    ...own,
    rank: own.slot ? rank[own.thread] : null,
    mean: (sum) => (own.isMean ? sum / count : sum),
    text: own.slot ? name[own.thread].replace(/ ?thread \d+$/, '') || 'the whole process' : own.over(count, unit),
  };
}

// "Exclusive time, mean over 4 ranks."
const sentence = (...parts) => `${format.capital(parts.filter(Boolean).join(', '))}.`;

function metricName() {
  const { name } = prof.data.metrics[metric()];
  return name === 'TIME' ? 'time' : name === 'CPU_TIME' ? 'CPU time' : name;
}

// The scope's profile, or null if it lacks the metric.
function profile() {
  const own = prof.data.profiles[scope().slot];
  return own.measured[metric()] ? own : null;
}

// Objects from columns. An amount with a column for each metric gives the chosen one.
function records(columns) {
  const { share, mean } = scope();
  const m = metric();
  const result = columns.region.map((_, index) => ({ index }));
  for (const [key, all] of Object.entries(columns)) {
    const isAmount = ['exclusive', 'inclusive', 'width'].includes(key);
    (Array.isArray(all[0]) ? all[m] : all).forEach((value, index) => {
      result[index][key] = isAmount ? share(value, m) : key === 'calls' ? mean(value) : value;
    });
  }
  return result;
}

const rows = () => (profile() ? records(profile().rows) : []);

// The routines that have no row: their number, and their exclusive amounts by file.
function rest() {
  const { count = 0, file = [], exclusive } = profile()?.rest ?? {};
  const { share } = scope();
  return { count, byFile: new Map(file.map((name, i) => [name, share(exclusive[metric()][i])])) };
}

// The call tree's nodes, root first, each with its `children` from the widest down.
function tree() {
  const nodes = profile() ? records(profile().tree) : [];
  for (const node of nodes) {
    node.children = [];
    node.parent = nodes[node.parent] ?? null;
    node.depth = node.parent ? node.parent.depth + 1 : 0;
    node.parent?.children.push(node);
  }
  for (const node of nodes) node.children.sort((a, b) => b.width - a.width);
  return nodes;
}

// Names a node in the URL, whatever the scope.
function pathKey(node) {
  const regions = [];
  for (let at = node; at.parent; at = at.parent) regions.push(at.region);
  return regions.reverse().join('.');
}

const mark = (flags, key) =>
  key === 'exclusive' ? (flags & EXCLUSIVE_ESTIMATED ? '≈ ' : '')
  : flags & INCLUSIVE_PARTIAL ? '≥ '
  : flags & INCLUSIVE_ESTIMATED ? '≈ ' : '';

const marked = (row, key) => mark(row.flags, key) + amount(row[key]);

let flagsByRegion;

// For a figure of a routine that comes without flags: the mark that it has in any thread.
function markOf(id) {
  const { region, flags } = prof.data.profiles[0].rows;
  flagsByRegion ??= new Map(region.map((each, i) => [each, flags[i]]));
  return mark(flagsByRegion.get(id), measure());
}

function marksNote(list) {
  const flags = list.reduce((all, row) => all | row.flags, 0);
  return flags > 0 && el('p.footnote', null,
    (flags & ~INCLUSIVE_PARTIAL) > 0 && '≈ is an estimate, shared out from samples. ',
    (flags & INCLUSIVE_PARTIAL) > 0 && '≥ is a lower bound, because the profile does not hold every call path.');
}

const FAMILIES = { compute: 'Computing', mpi: 'MPI', io: 'I/O', wait: 'Waiting', gpu: 'GPU' };

function family(id) {
  const { kind } = prof.data.regions[id];
  return kind.startsWith('gpu') ? 'gpu' : kind in FAMILIES ? kind : 'compute';
}

const color = (id) => `var(--${family(id)})`;

function familyLegend(ids) {
  const present = new Set(ids.map(family));
  return prof.legend(Object.entries(FAMILIES).filter(([key]) => present.has(key))
    .map(([key, label]) => ({ label, color: `var(--${key})` })));
}

// What is in the search box, if the view has one.
const query = () =>
  prof.view().controls?.includes('search') ? (prof.get('q') ?? '').trim().toLowerCase() : '';
const regionText = (id) => `${prof.data.regions[id].name} ${prof.data.regions[id].file}`;
const matches = (id) => regionText(id).toLowerCase().includes(query());

const describe = (row) => [
  prof.data.regions[row.region].name,
  format.place(prof.data.regions[row.region]),
  `${marked(row, 'inclusive')} inclusive, ${marked(row, 'exclusive')} exclusive`,
  row.calls > 0 && format.plural(row.calls, 'call'),
];

let byShortName;

// Long names that differ only where they are shortened get a number.
function shownName(id) {
  if (!byShortName) {
    byShortName = new Map();
    prof.data.regions.forEach((region, each) => {
      const text = region && format.short(region.name);
      if (!region || text === region.name) return;
      if (!byShortName.has(text)) byShortName.set(text, []);
      byShortName.get(text).push(each);
    });
  }
  const { name } = prof.data.regions[id];
  const alike = byShortName.get(format.short(name)) ?? [];
  return alike.length > 1 ? `${format.short(name)} #${alike.indexOf(id) + 1}` : name;
}

// A routine's name, which selects it in every view.
function routine(id) {
  if (id === null || id === undefined) return '–';
  const region = prof.data.regions[id];
  return el('button.routine', {
    'aria-pressed': String(id === selected()),
    'data-key': `routine-${id}`,
    onclick: () => prof.set({ routine: id === selected() ? null : id }),
    tip: () => [region.name, format.place(region)],
  }, prof.swatch(color(id)), prof.fittedName(shownName(id)));
}

let byName;

// The ids of the regions with this name.
function named(name) {
  if (!byName) {
    byName = new Map();
    prof.data.regions.forEach((region, id) => {
      if (!byName.has(region.name)) byName.set(region.name, []);
      byName.get(region.name).push(id);
    });
  }
  return byName.get(name) ?? [];
}

// The id of a routine from another run, or null. Its line may have moved, and its directory too.
function findRegion({ name, file, line }) {
  const inFile = named(name).filter(
    (id) => format.baseName(prof.data.regions[id].file) === format.baseName(file));
  return inFile.find((id) => prof.data.regions[id].line === line) ?? inFile[0] ?? null;
}

// A thread's name, which switches to it if the report has it in full.
function thread(index) {
  const { name, detailed } = prof.data.threads;
  return detailed.includes(index)
    ? el('a', { href: prof.href({ view: 'routines', scope: index }) }, name[index])
    : (name[index] ?? '–');
}

const largest = (values) => values.reduce((most, value) => (value > most ? value : most), 0);
const sum = (values) => values.reduce((total, value) => total + value, 0);

Object.assign(prof, {
  metric, metricName, measure, selected, togethers, scope, processScope, noun, sentence, amount,
  profile, records, rows, rest, tree, pathKey, mark, marked, markOf, marksNote, FAMILIES, family, color, familyLegend,
  query, regionText, matches, describe, routine, named, findRegion, thread, largest, sum,
  unmeasured: () => prof.empty(sentence(`no ${metricName()} was measured here`)),
});
