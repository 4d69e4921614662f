// Routines across the threads: a heat map, one routine's histogram, and the threads laid out by
// node or on a grid.
const { el, format } = prof;

const HEAT_ROWS = 24;
const MOST_BARS = 256;
let heatRows = HEAT_ROWS;

// The threads to show: in a job with threads, the first of each rank unless all are asked for
// or the reader has switched to another.
function population({ rank, name }) {
  const all = rank.map((_, thread) => thread);
  const leaders = all.filter((thread) => rank[thread] !== rank[thread - 1]);
  const options = { first: 'First thread of each rank', all: 'All threads' };
  const isHybrid = leaders.length > 1 && leaders.length < all.length;
  const { thread: chosen } = prof.scope();
  const needsAll = all.includes(chosen) && !leaders.includes(chosen);
  const isByRank = isHybrid ? !needsAll && prof.option('threads', Object.keys(options)) === 'first' : leaders.length > 1;
  const members = isByRank ? leaders : all;
  return {
    members, count: members.length,
    // The place of the thread that the reader has switched to, or -1.
    chosen: members.indexOf(chosen),
    noun: isByRank ? 'rank' : 'thread',
    title: isByRank ? 'Rank' : leaders.length > 1 ? 'Rank.thread' : 'Thread',
    label: (place) => String(isByRank ? (rank[members[place]] ?? '') : (name[members[place]]?.replace(/^\D+/, '').replace(' thread ', '.') ?? '')),
    choice: isHybrid && !needsAll && prof.choice('threads', 'Threads', options),
  };
}

// Each routine's figure at each place in the population, in the chosen metric and measure.
function readers(data, { members }) {
  return data.strips.map(({ region, group, [prof.measure()]: byMetric }) => {
    const { unit, values: multiples } = byMetric[prof.metric()];
    const values = JSON.parse(multiples).map((multiple) => multiple && multiple * unit);
    const at = (place) => values[Math.floor(members[place] / group)];
    const shown = group > 1 ? values : members.map((thread) => values[thread]);
    const most = prof.largest(shown);
    return { region, group, members, at, most, least: shown.reduce((a, b) => Math.min(a, b ?? a), most) };
  }).sort((a, b) => b.most - a.most);
}

// The selected routine's strip, which may be missing, or else the hottest that the search finds.
const subject = (strips) =>
  strips.find(({ region }) => (prof.selected() === null ? prof.matches(region) : region === prof.selected()));

const nameOf = (strip) => format.short(prof.data.regions[strip.region].name);
const MARKS = { '≈ ': 'estimated from samples', '≥ ': 'a lower bound' };
const caption = (strip) => prof.sentence(`${prof.measure()} ${prof.metricName()}`, strip && MARKS[prof.markOf(strip.region)]);
const absent = () => el('p.warning', null, `The report has no figures by ${prof.noun()} for the selected routine.`);

function describe(strip, place) {
  const { name, host } = prof.data.threads;
  const thread = strip.members[place];
  return [nameOf(strip), [name[thread], host[thread]].filter(Boolean).join(' on '),
    prof.markOf(strip.region) + prof.amount(strip.at(place)) + (strip.group > 1 ? `, the mean of ${strip.group} neighbours` : '')];
}

function pick(strip, place) {
  const thread = strip.members[place];
  const scope = prof.data.threads.detailed.includes(thread) ? { scope: thread } : {};
  prof.set({ routine: strip.region, ...scope });
}

function heatMap(shownThreads, strips) {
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
    el('div.options', null, prof.choice('scale', 'Scale', scales), shownThreads.choice,
      prof.heatLegend(prof.amount(0), isShared ? prof.amount(found[0].most) : 'its most')),
    prof.grid({
      title: 'Heat map', rows: shown.length, columns: shownThreads.count, rowHeight: 20,
      heat(row, place) {
        const value = shown[row].at(place);
        return value === null ? null : value / (isShared ? found[0] : shown[row]).most;
      },
      describe: (row, place) => describe(shown[row], place),
      pick: (row, place) => pick(shown[row], place),
      rowLabel: (row) => prof.routine(shown[row].region), labelWidth: 330,
      marks: shownThreads.chosen < 0 ? [] : [[null, shownThreads.chosen]],
      columnLabel: shownThreads.label, columnTitle: shownThreads.title,
    }),
    found.length > heatRows && el('p.footnote', null, `${heatRows} of ${format.count(found.length)} routines. `,
      el('button.link', { 'data-key': 'more-heat', onclick: showMore }, 'Show more')),
  ];
}

function byThread(strip, { count, noun, label, title, chosen }) {
  const step = Math.ceil(count / MOST_BARS);
  const bars = Array.from({ length: Math.ceil(count / step) }, (_, i) => {
    let top = i * step;
    for (let place = top; place < Math.min(count, (i + 1) * step); place++)
      if (strip.at(place) > strip.at(top)) top = place;
    return Math.floor(chosen / step) === i ? chosen : top;
  });
  return prof.card(`${nameOf(strip)} by ${noun}`,
    caption(strip) + (step > 1 ? ` Each bar is the largest of ${step}.` : ''),
    prof.chart({
      title: `By ${noun}`,
      x: { min: -0.5, max: count - 0.5, isWhole: true, format: label, label: title },
      y: { max: 1.05 * strip.most, format: prof.amount, label: prof.metricName() },
    }, ({ bar }) => bars.map((place, i) =>
      bar(i * step - 0.5, Math.min(count, (i + 1) * step) - 0.5, strip.at(place) ?? 0,
        place === chosen ? 'var(--ink)' : prof.color(strip.region),
        { tip: () => describe(strip, place), onclick: () => pick(strip, place) }))));
}

function histogram(strip, { count, noun }) {
  const values = Array.from({ length: count }, (_, place) => strip.at(place)).filter((value) => value !== null);
  const { least } = strip;
  const bins = Array(Math.max(5, Math.min(40, Math.ceil(2 * Math.sqrt(count))))).fill(0);
  // Never so narrow that the axis would show one figure all along.
  const width = Math.max(strip.most - least, strip.most / 20) / bins.length || 1;
  for (const value of values) bins[Math.min(bins.length - 1, Math.floor((value - least) / width))]++;
  const edge = (i) => least + i * width;
  const most = prof.largest(bins);
  return prof.card('Histogram', `How many ${noun}s have each amount.`,
    prof.chart({
      title: 'Histogram',
      x: { min: least, max: edge(bins.length), format: prof.amount, label: prof.metricName() },
      y: { max: most, isWhole: true, format: format.count, label: `Number of ${noun}s` },
    }, ({ bar }) => bins.map((members, i) => members > 0 &&
      bar(edge(i), edge(i + 1), Math.max(members, most / 80), prof.color(strip.region), {
        tip: () => [format.plural(members, noun), `${prof.amount(edge(i))} to ${prof.amount(edge(i + 1))}`],
      }))));
}

function renderHeat(data) {
  const shown = population(data.threads);
  const strips = readers(data, shown);
  const strip = subject(strips);
  return [
    prof.card(`Routines by ${shown.noun}`, `${caption()} Click a cell to select its routine and ${shown.noun}.`,
      heatMap(shown, strips)),
    strip ? el('div.pair', null, byThread(strip, shown), histogram(strip, shown)) : prof.selected() !== null && absent(),
  ];
}

// A placement has rows, columns and placeAt(row, column), which is undefined in a gap.
function byNode(hosts) {
  const nodes = new Map();
  hosts.forEach((name, place) => (nodes.get(name) ?? nodes.set(name, []).get(name)).push(place));
  const members = [...nodes.values()];
  const names = [...nodes.keys()];
  return {
    rows: members.length, columns: prof.largest(members.map((list) => list.length)),
    placeAt: (row, column) => members[row][column],
    rowLabel: (row) => names[row] || 'unknown host', labelWidth: 130,
    columnLabel: String, columnTitle: 'Place on the node',
    side: Math.max(640, 3 * members.length),
  };
}

// The first axis varies fastest, and the planes of a third lie side by side.
function onGrid(count, [across, down = Math.ceil(count / across), deep = 1]) {
  const perRow = Math.min(deep, Math.ceil(Math.sqrt((2 * deep * down) / across)));
  return {
    rows: Math.ceil(deep / perRow) * (down + 1) - 1, columns: perRow * (across + 1) - 1,
    placeAt(row, column) {
      const [x, y] = [column % (across + 1), row % (down + 1)];
      const z = Math.floor(row / (down + 1)) * perRow + Math.floor(column / (across + 1));
      const place = (z * down + y) * across + x;
      return x < across && y < down && place < count ? place : undefined;
    },
    ...(deep === 1 && { rowLabel: String, labelWidth: 40, columnLabel: String, columnTitle: 'x' }),
  };
}

// The grid's placement, or a sentence on what is wrong with it, and the box to type it in.
function typedGrid({ count, noun }) {
  const side = Math.ceil(Math.sqrt(count));
  const text = prof.get('grid') ?? `${side}x${Math.ceil(count / side)}`;
  const sizes = text.trim().split(/\s*[x×*,\s]\s*/i).map(Number);
  const cells = sizes.reduce((product, size) => product * size, 1);
  const fits = sizes.length === 1 ? cells <= count : cells >= count && cells <= 4 * count;
  const input = el('label', null, 'Grid', el('input', {
    value: text, size: 10, 'data-key': 'grid',
    onchange: ({ target }) => setTimeout(() => prof.set({ grid: target.value })),
  }));
  return [
    sizes.length > 3 || !sizes.every((size) => Number.isInteger(size) && size > 0)
      ? 'Type a grid of up to three sizes, such as 16x8 or 8x8x4.'
      : fits ? onGrid(count, sizes) : `That grid has ${format.plural(cells, 'cell')}, for ${format.plural(count, noun)}.`,
    input,
  ];
}

function cellsOf({ rows, columns, placeAt }, place) {
  for (let row = 0; row < rows && place >= 0; row++)
    for (let column = 0; column < columns; column++)
      if (placeAt(row, column) === place) return [[row, column]];
  return [];
}

function renderLayout(data) {
  const shown = population(data.threads);
  const strips = readers(data, shown);
  const strip = subject(strips) ?? strips[0];
  const layouts = { node: 'By node', grid: 'On a grid' };
  const isGrid = prof.option('layout', Object.keys(layouts)) === 'grid';
  const [placement, input] = isGrid
    ? typedGrid(shown)
    : [byNode(shown.members.map((thread) => data.threads.host[thread]))];
  const { least } = strip;
  const withPlace = (use) => (row, column) => {
    const place = placement.placeAt(row, column);
    return place === undefined || strip.at(place) === null ? null : use(place);
  };
  const menu = el('label', null, 'Routine', el('select', {
    'data-key': 'layout-routine', onchange: ({ target }) => prof.set({ routine: target.value }),
  }, strips.filter((each, i) => i < 200 || each === strip).map((each) =>
    el('option', { value: each.region, selected: each === strip }, nameOf(each)))));
  return prof.card(nameOf(strip), `${caption(strip)} Each cell is a ${shown.noun}.`,
    !subject(strips) && absent(),
    el('div.options', null, menu, prof.choice('layout', 'Layout', layouts), input, shown.choice,
      prof.heatLegend(prof.amount(least), prof.amount(strip.most))),
    typeof placement === 'string' ? prof.empty(placement) : prof.grid({
      title: 'Layout', ...placement, marks: cellsOf(placement, shown.chosen),
      heat: withPlace((place) => (strip.most > least ? (strip.at(place) - least) / (strip.most - least) : 0.5)),
      describe: withPlace((place) => describe(strip, place)),
      pick: withPlace((place) => pick(strip, place)),
    }));
}

prof.views.push({
  id: 'ranks', title: 'Heat map', group: 'Parallel', order: 10, followsRoutine: true,
  has: (data) => Boolean(data.strips), scopes: ['all'],
  controls: ['metric', 'scope', 'measure', 'search'], render: renderHeat,
}, {
  id: 'layout', title: 'Layout', group: 'Parallel', order: 30, notesOf: 'ranks',
  has: (data) => Boolean(data.strips), scopes: ['all'],
  controls: ['metric', 'scope', 'measure'], render: renderLayout,
});
