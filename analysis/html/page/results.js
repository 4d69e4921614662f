// Draws what any C analysis returns (analysis/tables/table.h): its figures as tiles, and its tables.
const { el, format, columns } = prof;

const FORMATS = {
  seconds: format.seconds, fraction: format.percent, bytes: format.bytes, 'bytes/s': format.rate, count: format.count,
  ratio: format.fixed, number: format.number, rank: (rank) => (rank === null ? '–' : String(rank)),
};
const MARKS = { estimate: '≈ ', 'lower bound': '≥ ' };

// The analysis's result for the chosen scope and metric, or undefined.
function result(name, slot = prof.scope().slot) {
  const byMetric = prof.data[name][slot];
  return byMetric?.[byMetric.length > 1 ? prof.metric() : 0];
}

// `scope` has `mean`, which leaves a mean of a sum if that was chosen, and `text`, which says which it is.
const figureTiles = ({ figures }, scope = prof.scope()) =>
  prof.tiles(Object.values(figures).map(({ label, value, unit, detail, is_sum: isSum }) =>
    [label, FORMATS[unit](isSum && value ? scope.mean(value) : value), [detail, isSum && scope.text].filter(Boolean).join(', ')]));

function column({ key, label, unit, is_leading: bar }) {
  if (unit === 'region') return columns.routine(key, label);
  if (unit === 'path') return { ...columns.path, label };
  if (unit === 'text') return { key, label, class: ['name', 'file'].includes(key) ? 'path' : 'text' };
  return { key, label, bar, format: FORMATS[unit], mark: (row) => MARKS[row.marks?.[key]] };
}

// Options: scope; limit; hide, a list of columns' keys; lead, the key of the column to sort by.
function tableCard({ tables }, id, { scope = prof.scope(), limit = 25, hide = [], lead, isOrdered } = {}) {
  const table = tables[id];
  if (!table?.rows.length) return null;
  const sums = table.columns.filter((each) => each.is_sum).map(({ key }) => key);
  const rows = table.rows.map((row) => ({
    ...row, from: row.caller, region: row.region ?? row.path?.at(-1),
    ...Object.fromEntries(sums.map((key) => [key, row[key] && scope.mean(row[key])])),
  }));
  const shown = table.columns.filter(({ key }) => !hide.includes(key) && table.rows.some((row) => row[key] !== null))
    .map((each) => column(lead ? { ...each, is_leading: each.key === lead } : each))
    .sort((a, b) => Boolean(a.format) - Boolean(b.format));
  return prof.card(table.title, [sums.length > 0 && scope.text && prof.sentence(scope.text), table.note].filter(Boolean).join(' '),
    prof.table({ id, rows, limit, isOrdered, columns: shown, leftOut: table.left_out, sort: shown.find(({ bar }) => bar)?.key }));
}

// A view of all that an analysis returns. `view` has its id, which is the analysis's name, its title,
// group and order, any `charts` that draw tables by their ids, and anything else in which it differs.
function addResultView(view) {
  prof.views.push({
    has: (data) => Boolean(data[view.id]), scopes: ['sum', 'mean'], controls: ['scope', 'search'],
    fixed: { metric: 'Its own', measure: 'Exclusive' },
    render() {
      const own = result(view.id);
      if (!own) return prof.empty(`Nothing was recorded on ${prof.scope().text}.`);
      return [own.lead && el('p.note', null, own.lead), Object.keys(own.figures).length > 0 && figureTiles(own),
        Object.entries(own.tables).map(([id, table]) => view.charts?.[id]?.(table) ?? tableCard(own, id)), own.note && el('p.footnote', null, own.note)];
    },
    ...view,
  });
}

Object.assign(prof, { result, figureTiles, tableCard, addResultView });
