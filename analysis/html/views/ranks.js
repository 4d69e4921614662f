// Routines across the threads: a heat map, one routine's histogram, and the threads laid out by
// node or on a grid.
const { el, format } = prof;

const HEAT_ROWS = 24;
const MOST_BARS = 256;
let heatRows = HEAT_ROWS;

// A strip's figure for each thread, in the chosen metric and measure.
function reader(strip) {
  const values = strip[prof.measure()][prof.metric()];
  return {
    region: strip.region, group: strip.group, values,
    most: prof.largest(values),
    at: (thread) => values[Math.floor(thread / strip.group)],
  };
}

const readers = (data) => data.strips.map(reader).sort((a, b) => b.most - a.most);

// The selected routine's strip, which may be missing, or else the hottest.
const subject = (strips) =>
  prof.selected() === null ? strips[0] : strips.find(({ region }) => region === prof.selected());

const nameOf = (strip) => prof.data.regions[strip.region].name;
const caption = () => prof.sentence(`${prof.measure()} ${prof.metricName()}`);
const absent = () => prof.empty(`The report has no figures by ${prof.noun()} for the selected routine.`);

function describe(strip, thread) {
  const { name, host } = prof.data.threads;
  return [nameOf(strip), [name[thread], host[thread]].filter(Boolean).join(' on '),
    prof.amount(strip.at(thread)) + (strip.group > 1 ? `, the mean of ${strip.group} neighbours` : '')];
}

function pick(strip, thread) {
  const scope = prof.data.threads.detailed.includes(thread) ? { scope: thread } : {};
  prof.set({ routine: strip.region, ...scope });
}

const threadTitle = () => (prof.noun() === 'rank' ? 'Rank' : 'Threads, in order');
const threadLabel = (thread) => String(prof.noun() === 'rank' ? (prof.data.threads.rank[thread] ?? '') : thread);

function heatMap(data, strips) {
  const found = strips.filter(({ region }) => prof.matches(region));
  if (!found.length) return prof.empty('Nothing matches the search.');
  const shown = found.filter((strip, i) => i < heatRows || strip.region === prof.selected());
  const scales = { shared: 'One scale', own: 'A scale for each routine' };
  const isShared = prof.option('scale', Object.keys(scales)) === 'shared';
  const showMore = () => {
    heatRows += 4 * HEAT_ROWS;
    prof.render();
  };
  return [
    el('div.options', null, prof.choice('scale', 'Scale', scales),
      prof.heatLegend(prof.amount(0), isShared ? prof.amount(found[0].most) : 'its most')),
    prof.grid({
      title: 'Heat map', rows: shown.length, columns: data.threads.name.length, rowHeight: 20,
      heat(row, thread) {
        const value = shown[row].at(thread);
        return value === null ? null : value / (isShared ? found[0] : shown[row]).most;
      },
      describe: (row, thread) => describe(shown[row], thread),
      pick: (row, thread) => pick(shown[row], thread),
      rowLabel: (row) => prof.routine(shown[row].region), labelWidth: 330,
      columnLabel: threadLabel, columnTitle: threadTitle(),
    }),
    found.length > heatRows && el('p.footnote', null, `${heatRows} of ${format.count(found.length)} routines. `,
      el('button.link', { 'data-key': 'more-heat', onclick: showMore }, 'Show more')),
  ];
}

function byThread(strip, count) {
  const step = Math.ceil(count / MOST_BARS);
  const bars = Array.from({ length: Math.ceil(count / step) }, (_, i) => {
    let top = i * step;
    for (let thread = top; thread < Math.min(count, (i + 1) * step); thread++)
      if (strip.at(thread) > strip.at(top)) top = thread;
    return top;
  });
  return prof.card(`${nameOf(strip)} by ${prof.noun()}`,
    caption() + (step > 1 ? ` Each bar is the largest of ${step}.` : ''),
    prof.chart({
      title: `By ${prof.noun()}`,
      x: { min: -0.5, max: count - 0.5, isWhole: true, format: threadLabel, label: threadTitle() },
      y: { max: 1.05 * strip.most, format: prof.amount, label: prof.metricName() },
    }, ({ bar }) => bars.map((thread, i) =>
      bar(i * step - 0.5, Math.min(count, (i + 1) * step) - 0.5, strip.at(thread) ?? 0,
        thread === prof.scope().thread ? 'var(--ink)' : prof.color(strip.region),
        { tip: () => describe(strip, thread), onclick: () => pick(strip, thread) }))));
}

function histogram(strip, count) {
  const values = Array.from({ length: count }, (_, thread) => strip.at(thread)).filter((value) => value !== null);
  const least = values.reduce((a, b) => Math.min(a, b), strip.most);
  const bins = Array(Math.max(5, Math.min(40, Math.ceil(2 * Math.sqrt(count))))).fill(0);
  // Never so narrow that the axis would show one figure all along.
  const width = Math.max(strip.most - least, strip.most / 20) / bins.length || 1;
  for (const value of values) bins[Math.min(bins.length - 1, Math.floor((value - least) / width))]++;
  const edge = (i) => least + i * width;
  const most = prof.largest(bins);
  return prof.card('Histogram', `How many ${prof.noun()}s have each amount.`,
    prof.chart({
      title: 'Histogram',
      x: { min: least, max: edge(bins.length), format: prof.amount, label: prof.metricName() },
      y: { max: most, isWhole: true, format: format.count, label: `Number of ${prof.noun()}s` },
    }, ({ bar }) => bins.map((members, i) => members > 0 &&
      bar(edge(i), edge(i + 1), Math.max(members, most / 80), prof.color(strip.region), {
        tip: () => [format.plural(members, prof.noun()), `${prof.amount(edge(i))} to ${prof.amount(edge(i + 1))}`],
      }))));
}

function renderHeat(data) {
  const strips = readers(data);
  const strip = subject(strips);
  const count = data.threads.name.length;
  return [
    prof.card(`Routines by ${prof.noun()}`, `${caption()} Click a cell to select its routine and ${prof.noun()}.`,
      heatMap(data, strips)),
    strip ? el('div.pair', null, byThread(strip, count), histogram(strip, count)) : absent(),
  ];
}

// A placement has rows, columns and threadAt(row, column), which is undefined in a gap.
function byNode({ host }) {
  const nodes = new Map();
  host.forEach((name, thread) => (nodes.get(name) ?? nodes.set(name, []).get(name)).push(thread));
  const members = [...nodes.values()];
  const names = [...nodes.keys()];
  return {
    rows: members.length, columns: prof.largest(members.map((list) => list.length)),
    threadAt: (row, column) => members[row][column],
    rowLabel: (row) => names[row] || 'unknown host', labelWidth: 130,
    columnLabel: String, columnTitle: 'Place on the node',
    side: Math.max(640, 3 * members.length),
  };
}

// The first axis varies fastest, and the planes of a third lie side by side.
function onGrid(members, [across, down = Math.ceil(members.length / across), deep = 1]) {
  const perRow = Math.min(deep, Math.ceil(Math.sqrt((2 * deep * down) / across)));
  return {
    rows: Math.ceil(deep / perRow) * (down + 1) - 1, columns: perRow * (across + 1) - 1,
    threadAt(row, column) {
      const [x, y] = [column % (across + 1), row % (down + 1)];
      const z = Math.floor(row / (down + 1)) * perRow + Math.floor(column / (across + 1));
      return x < across && y < down && z < deep ? members[(z * down + y) * across + x] : undefined;
    },
    ...(deep === 1 && { rowLabel: String, labelWidth: 40, columnLabel: String, columnTitle: 'x' }),
  };
}

// The grid's placement, or a sentence on what is wrong with it, and the box to type it in.
function typedGrid({ rank }) {
  const all = rank.map((_, thread) => thread);
  const leaders = all.filter((thread) => rank[thread] !== rank[thread - 1]);
  const members = leaders.length > 1 ? leaders : all;
  const side = Math.ceil(Math.sqrt(members.length));
  const text = prof.get('grid') ?? `${side}x${Math.ceil(members.length / side)}`;
  const sizes = text.trim().split(/\s*[x×*,\s]\s*/i).map(Number);
  const cells = sizes.reduce((product, size) => product * size, 1);
  const fits = sizes.length === 1 ? cells <= members.length : cells >= members.length && cells <= 4 * members.length;
  const input = el('label', null, 'Grid', el('input', {
    value: text, size: 10, 'data-key': 'grid',
    onchange: ({ target }) => setTimeout(() => prof.set({ grid: target.value })),
  }));
  return [
    sizes.length > 3 || !sizes.every((size) => Number.isInteger(size) && size > 0)
      ? 'Type a grid of up to three sizes, such as 16x8 or 8x8x4.'
      : fits ? onGrid(members, sizes) : `That grid has ${format.plural(cells, 'cell')}, for ${format.count(members.length)}.`,
    input,
  ];
}

function renderLayout(data) {
  const strips = readers(data);
  const strip = subject(strips);
  if (!strip) return absent();
  const layouts = { node: 'By node', grid: 'On a grid' };
  const isGrid = prof.option('layout', Object.keys(layouts)) === 'grid';
  const [placement, input] = isGrid ? typedGrid(data.threads) : [byNode(data.threads)];
  const least = strip.values.reduce((a, b) => Math.min(a, b ?? a), strip.most);
  const withThread = (use) => (row, column) => {
    const thread = placement.threadAt(row, column);
    return thread === undefined || strip.at(thread) === null ? null : use(thread);
  };
  const menu = el('label', null, 'Routine', el('select', {
    'data-key': 'layout-routine', onchange: ({ target }) => prof.set({ routine: target.value }),
  }, strips.filter((each, i) => i < 200 || each === strip).map((each) =>
    el('option', { value: each.region, selected: each === strip }, nameOf(each)))));
  return prof.card(nameOf(strip), `${caption()} Each cell is a ${isGrid && data.run.ranks > 1 ? 'rank' : prof.noun()}.`,
    el('div.options', null, menu, prof.choice('layout', 'Layout', layouts), input,
      prof.heatLegend(prof.amount(least), prof.amount(strip.most))),
    typeof placement === 'string' ? prof.empty(placement) : prof.grid({
      title: 'Layout', ...placement,
      heat: withThread((thread) => (strip.most > least ? (strip.at(thread) - least) / (strip.most - least) : 0.5)),
      describe: withThread((thread) => describe(strip, thread)),
      pick: withThread((thread) => pick(strip, thread)),
    }));
}

prof.views.push({
  id: 'ranks', title: 'Heat map', group: 'Parallel', order: 10, followsRoutine: true,
  has: (data) => Boolean(data.strips), controls: ['metric', 'measure', 'search'], render: renderHeat,
}, {
  id: 'layout', title: 'Layout', group: 'Parallel', order: 30, notesOf: 'ranks',
  has: (data) => Boolean(data.strips), controls: ['metric', 'measure'], render: renderLayout,
});
