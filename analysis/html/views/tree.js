// The call tree as an outline. It opens where the time is, and down to what is selected or sought.
const { el, format, columns } = prof;

const OPEN_SHARE = 0.1;
const toggled = new Map();

let toggledFor;

function visibleNodes(nodes) {
  // What was closed by hand must not hide a new selection, or what a search finds.
  const sought = `${prof.selected()} ${prof.query()}`;
  if (sought !== toggledFor) for (const [key, isOpen] of toggled) if (!isOpen) toggled.delete(key);
  toggledFor = sought;
  const isSought = (node) => (prof.query() ? prof.matches(node.region) : node.region === prof.selected());
  const leads = new Set();
  const found = new Set(nodes.filter(isSought));
  for (const node of found)
    for (let at = node.parent; at && !leads.has(at); at = at.parent) leads.add(at);
  const visible = [];
  const pending = [nodes[0]];
  while (pending.length) {
    const node = pending.pop();
    node.key = node.parent ? `${node.parent.key}.${node.region}` : '';
    node.isInside = found.has(node) || node.parent?.isInside;
    if (prof.query() && !node.isInside && !leads.has(node)) continue;
    node.isOpen = toggled.get(node.key) ??
      (leads.has(node) || (!prof.query() && node.width >= OPEN_SHARE * nodes[0].width));
    visible.push(node);
    if (node.isOpen) for (let i = node.children.length; i--;) pending.push(node.children[i]);
  }
  return visible;
}

function branch(node) {
  const open = (isOpen) => {
    toggled.set(node.key, isOpen);
    prof.render();
  };
  const name = prof.routine(node.region);
  name.dataset.key = `node-${node.index}`;
  return el('div', {
    style: { 'padding-left': `calc(min(14px, 1.1vw) * ${Math.min(node.depth, 24)})` },
    onkeydown: ({ key }) => (key === 'ArrowRight' || key === 'ArrowLeft') && open(key === 'ArrowRight'),
  },
  node.children.length
    ? el('button.twist', {
      'aria-expanded': String(node.isOpen), 'aria-label': 'Callees', tabindex: -1,
      onclick: () => open(!node.isOpen),
    })
    : el('span.twist'),
  name, el('small', null, prof.placeBeside(prof.data.regions[node.region])));
}

function render() {
  const nodes = prof.tree();
  if (!nodes.length) return prof.unmeasured();
  const rows = visibleNodes(nodes);
  const measure = prof.measure();
  return prof.card('Call paths', prof.sentence(prof.metricName(), prof.scope().text),
    !rows.length ? prof.empty('Nothing matches the search.') : prof.table({
      id: 'tree', rows, isOrdered: true, limit: 500,
      columns: [
        { ...columns.placed, cell: branch },
        { key: 'share', label: 'Share', value: (row) => row[measure] / nodes[0].width, format: format.percent },
        columns.amount('inclusive', true), columns.amount('exclusive', true), columns.calls,
      ],
    }));
}

prof.views.push({
  id: 'tree', title: 'Call tree', group: 'Code', order: 30, followsRoutine: true,
  measure: () => 'inclusive',
  has: (data) => data.profiles[0].tree.region.length > 1,
  controls: ['metric', 'scope', 'measure', 'search'], render,
});
