// One routine between its callers and its callees.
const { el, svg, format, columns } = prof;

const MOST_BOXES = 8;
const PITCH = 58;

function drawing(focus, callers, callees) {
  const measure = prof.measure();
  return prof.sized((width) => {
    const sides = [callers, callees].map((edges) => edges.slice(0, MOST_BOXES));
    const height = PITCH * Math.max(2, ...sides.map((edges) => edges.length));
    const boxWidth = Math.min(300, 0.27 * width);
    const lefts = [0, (width - boxWidth) / 2, width - boxWidth];
    const most = prof.largest(sides.flat().map((edge) => edge[measure])) || 1;
    const middle = (i, count) => height / 2 + (i - (count - 1) / 2) * PITCH;
    const box = (row, column, y) =>
      el('button.node', {
        'aria-pressed': String(column === 1), 'data-key': `routine-${row.region}`,
        style: {
          left: `${lefts[column]}px`, top: `${y}px`, width: `${boxWidth}px`,
          'border-left-color': prof.color(row.region),
        },
        onclick: () => prof.set({ routine: row.region }),
        tip: () => prof.describe(row),
      }, el('strong', null, format.fitted(prof.data.regions[row.region].name, boxWidth / 8)),
      el('span', null, prof.marked(row, measure), row.calls > 0 && ` · ${format.plural(row.calls, 'call')}`));
    const ribbon = (edge, side, y) => {
      const [x1, x2] = [lefts[side] + boxWidth, lefts[side + 1]];
      const [y1, y2] = side ? [height / 2, y] : [y, height / 2];
      return svg('path', {
        d: `M${x1} ${y1}C${(x1 + x2) / 2} ${y1} ${(x1 + x2) / 2} ${y2} ${x2} ${y2}`,
        stroke: prof.color(edge.region), 'stroke-width': 1.5 + (26 * Math.max(0, edge[measure])) / most,
      });
    };
    const each = (make) =>
      sides.map((edges, side) => edges.map((edge, i) => make(edge, side, middle(i, edges.length))));
    return el('div.graph', { style: { height: `${height}px` } },
      svg('svg', { width, height, 'aria-hidden': 'true' }, each(ribbon)),
      box(focus, 1, height / 2), each((edge, side, y) => box(edge, 2 * side, y)));
  });
}

const edgeTable = (id, rows) =>
  prof.table({
    id, rows, sort: prof.measure(),
    columns: [
      columns.routine(), columns.amount('exclusive', false), columns.amount('inclusive', false),
      columns.calls,
    ],
  });

// Where to start: the caller with the most in its callees other than the largest.
function widestFork(edges) {
  const weights = new Map();
  for (const { caller, inclusive } of edges.filter((edge) => !edge.recursive).sort((a, b) => b.inclusive - a.inclusive))
    weights.set(caller, weights.has(caller) ? weights.get(caller) + inclusive : 0);
  const isRoot = (id) => prof.data.regions[id].kind === 'root';
  return [...weights].sort((a, b) => isRoot(a[0]) - isRoot(b[0]) || b[1] - a[1])[0]?.[0];
}

function render() {
  if (!prof.profile()) return prof.unmeasured();
  // The root of several threads' paths has no row of its own.
  const rows = [...prof.rows(), ...prof.records(prof.profile().tree).slice(0, 1)];
  const measure = prof.measure();
  const edges = prof.records(prof.profile().edges[prof.metric()]).sort((a, b) => b[measure] - a[measure]);
  const rowOf = (region) => rows.find((row) => row.region === region);
  const focus = rowOf(prof.selected()) ?? rowOf(widestFork(edges)) ?? rows[0];
  if (!focus) return prof.unmeasured();
  const id = focus.region;
  const callers = edges.filter((edge) => edge.region === id).map((edge) => ({ ...edge, region: edge.caller, calls: edge.calls || null }));
  const callees = edges.filter((edge) => edge.caller === id);
  return [
    prof.selected() !== null && prof.selected() !== id && el('p.warning', null,
      prof.rest().count ? 'The selected routine did not run here, or is too small to have a row.' : 'The selected routine did not run here.'),
    prof.card(format.short(prof.data.regions[id].name, 120),
      `${prof.sentence(`${measure} ${prof.metricName()}`, prof.scope().text)} Callers are on the left and callees on the right; click one to move to it.`,
      drawing(focus, callers, callees),
      [...callers, ...callees].some((edge) => edge.recursive) &&
        el('p.footnote', null, 'The inclusive figure of a recursive call is approximate, and overlaps the outer call’s.')),
    el('div.pair', null,
      prof.card('Callers', prof.sentence('This routine’s figures, by who called it', prof.scope().text), edgeTable('callers', callers)),
      prof.card('Callees', prof.sentence('Their figures when called from here', prof.scope().text), edgeTable('callees', callees))),
  ];
}

prof.views.push({
  id: 'graph', title: 'Call graph', group: 'Code', order: 40, followsRoutine: true,
  measure: () => 'inclusive',
  has: (data) => data.profiles[0].tree.region.length > 1,
  controls: ['metric', 'scope', 'measure'], render,
});
