// A table that sorts, follows the search box, and draws its rows a page at a time.
//
// A column is { key, label } and any of: value(row), if not row[key]; format(value), which makes
// it a column of figures; bar: true; mark(row), a prefix; cell(row), its own content; class;
// tip(row); help, for its heading.
const { el, format } = prof;

const PAGE = 100;
const DENSE = 7; // with more columns, bars and padding give way to the names
const shownRows = new Map();

const valueOf = (column, row) => (column.value ? column.value(row) : row[column.key]);

function sortOf({ id, columns, sort }) {
  const asked = prof.get(`sort.${id}`) ?? '';
  const column = columns.find(({ key }) => key === asked.replace(/^-/, ''));
  return column
    ? { column, isReversed: asked.startsWith('-') }
    : { column: columns.find(({ key }) => key === sort), isReversed: false };
}

// Figures fall and names rise, unless reversed. What is missing comes last either way.
function sorted(rows, { column, isReversed }) {
  if (!column) return rows;
  const compare = column.format ? (a, b) => b - a : new Intl.Collator('en', { numeric: true }).compare;
  const isMissing = (value) => value === null || value === undefined || Number.isNaN(value);
  return rows
    .map((row) => [valueOf(column, row), row])
    .sort(([a], [b]) => isMissing(a) - isMissing(b) || (isReversed ? compare(b, a) : compare(a, b)))
    .map(([, row]) => row);
}

function filtered({ rows, columns, isOrdered }) {
  const query = prof.query();
  if (!query || isOrdered) return rows;
  const texts = columns.filter((column) => !column.format);
  return rows.filter((row) =>
    texts.some((column) => String(valueOf(column, row) ?? '').toLowerCase().includes(query)));
}

function heading({ id, isOrdered }, column, sort) {
  const isSorted = column === sort.column;
  const falls = Boolean(column.format) !== sort.isReversed;
  return el(column.format ? 'th.figure' : 'th', {
    scope: 'col', 'data-column': column.key,
    'aria-sort': isSorted && (falls ? 'descending' : 'ascending'),
    tip: column.help && (() => [column.label, column.help]),
  }, isOrdered ? column.label : el('button', {
    'data-key': `sort-${id}-${column.key}`,
    onclick: () => prof.set({ [`sort.${id}`]: (isSorted && !sort.isReversed ? '-' : '') + column.key }),
  }, column.label));
}

function cell(column, row, most) {
  const value = valueOf(column, row);
  const properties = { 'data-column': column.key };
  if (!column.format)
    return el(`td.${column.class ?? 'text'}`, { ...properties, tip: column.tip && (() => column.tip(row)) }, column.cell ? column.cell(row) : (value ?? '–'));
  const mark = (Number.isFinite(value) && column.mark?.(row)) || '';
  const text = column.cell ? column.cell(row) : mark + column.format(value);
  const bar = column.bar && el('span.bar', null, el('i', {
    style: {
      width: `${most && value ? (100 * Math.abs(value)) / most : 0}%`,
      background: column.color?.(row) ?? (row.region >= 0 && row.region !== null ? prof.color(row.region) : ''),
    },
  }));
  return el('td.figure', { ...properties, 'data-value': value },
    bar ? el('div.barred', null, el('span', null, text), bar) : text);
}

// A path's steps, each { id, name }. It may come as those, as ids, or as text, in which a name that
// several regions have leads to none of them.
function stepsOf({ path }) {
  if (typeof path === 'string')
    return path.split(' => ').map((name) => ({ name, id: prof.named(name).length === 1 ? prof.named(name)[0] : null }));
  return (path ?? []).map((id) => (typeof id === 'number' ? { id, name: prof.data.regions[id].name } : id));
}

// Is the row about the selected routine, about a call from it, or about a path through it?
function isSelected(row) {
  const id = prof.selected();
  return id !== null && (row.region === id || row.from === id || stepsOf(row).some((each) => each.id === id));
}

const step = ({ id, name }, i, steps) => [i > 0 && ' › ', id === null ? format.short(name, 40) : el('a.step', {
  href: prof.href({ routine: id }), tabindex: i < steps.length - 1 && -1, 'aria-current': id === prof.selected() && 'true',
}, format.short(name, 40))];

function moveFocus(event) {
  const row = event.target.closest('tr');
  const next = { ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling }[event.key];
  const button = next?.querySelector('.routine, a:not([tabindex])');
  if (!button) return;
  event.preventDefault();
  button.focus();
}

// { id, rows, columns } and any of: sort, a column's key; isOrdered, if the rows must stay as they
// are; limit, the rows to show at first; leftOut, the number that the report does not hold.
// A row may have `region`, `from` and `path`, which follow the selection, and `isCurrent`.
function table(spec) {
  const { id, columns, leftOut, limit = PAGE } = spec;
  const sort = spec.isOrdered ? {} : sortOf(spec);
  const rows = sorted(filtered(spec), sort);
  if (!rows.length) return prof.empty(spec.rows.length ? 'Nothing matches the search.' : 'None.');
  const mosts = columns.map((column) =>
    column.bar && prof.largest(spec.rows.map((row) => Math.abs(valueOf(column, row) ?? 0))));
  const shown = shownRows.get(id) ?? limit;
  const visible = rows.slice(0, shown);
  if (!spec.isOrdered && !visible.some(isSelected)) visible.push(...rows.filter(isSelected).slice(0, 3));
  const showMore = () => {
    shownRows.set(id, shown + 5 * PAGE);
    prof.render();
  };
  return [
    el('div.scroller', null, el(columns.length > DENSE ? 'table.dense' : 'table', { 'data-table': id },
      el('thead', null, el('tr', null, columns.map((column) => heading(spec, column, sort)))),
      el('tbody', { onkeydown: moveFocus }, visible.map((row) =>
        el(isSelected(row) || row.isCurrent ? 'tr.selected' : 'tr', null,
          columns.map((column, i) => cell(column, row, mosts[i]))))))),
    rows.length > shown && el('p.footnote', null,
      `${format.count(shown)} of ${format.count(rows.length)} rows. `,
      el('button.link', { 'data-key': `more-${id}`, onclick: showMore }, 'Show more')),
    leftOut > 0 && el('p.footnote', null, `The report leaves out ${format.plural(leftOut, 'smaller row')}.`),
    prof.marksNote(visible),
  ];
}

// Samples do not count calls.
const callsIn = (key, label) => ({
  key, label, format: format.count,
  value: (row) => (!row[key] && ['sample', 'wait'].includes((prof.data.regions[row.region] ?? row).kind) ? null : row[key]),
});

// An OpenMP construct has its place in its name.
const placeBeside = (region) => (region.name.includes(' @ ') ? '' : format.place(region));

// Columns that many tables have.
prof.columns = {
  routine: (key = 'region', label = 'Routine') => ({
    key, label, class: 'name',
    value: (row) => prof.data.regions[row[key]]?.name,
    cell: (row) => prof.routine(row[key]),
  }),
  place: {
    key: 'place', label: 'Place', class: 'place',
    value: (row) => format.place(prof.data.regions[row.region] ?? row),
  },
  // Of a row with a name, file and line from any run, and `region` from findRegion.
  foreignRoutine: {
    key: 'name', label: 'Routine', class: 'name',
    cell: (row) => (row.region === null ? el('span', { tip: () => [row.name] }, prof.fittedName(row.name)) : prof.routine(row.region)),
  },
  // The routine with its place after it, in all the room that the figures leave.
  placed: {
    key: 'region', label: 'Routine', class: 'name.placed',
    value: (row) => prof.regionText(row.region),
    cell: (row) => el('div', null, prof.routine(row.region),
      el('small', null, placeBeside(prof.data.regions[row.region]))),
  },
  // The end of a call path says the most, so its start is what gets cut.
  path: {
    key: 'path', label: 'Call path', class: 'trail',
    value: (row) => stepsOf(row).map(({ name }) => name).join(' => '),
    cell: (row) => el('bdi', null, stepsOf(row).slice(-12).map(step)),
    tip: (row) => stepsOf(row).slice(-30).map(({ name }) => format.short(name, 120)),
  },
  amount: (key, bar = key === prof.measure()) => ({
    key, bar,
    label: key === 'exclusive' ? 'Exclusive' : 'Inclusive',
    help: key === 'exclusive' ? 'In the routine itself.' : 'In the routine and all that it calls.',
    format: prof.amount,
    mark: (row) => prof.mark(row.flags, key),
  }),
  figure: (key, label, text, bar) => ({ key, label, bar, format: text }),
  callsIn, calls: callsIn('calls', 'Calls'),
};
Object.assign(prof, { table, placeBeside });
