// The call tree as a flame graph, with callers above callees.
const { el, format } = prof;

const ROW = 24;
const NARROWEST = 0.001;

function zoomed(root) {
  let node = root;
  for (const region of (prof.get('zoom') ?? '').split('.').filter(Boolean))
    node = node.children.find((child) => child.region === Number(region) && child.width > 0) ?? node;
  return node;
}

// Each frame as [node, left, width], in fractions of the graph.
function layOut(focus) {
  const frames = [];
  for (let node = focus.parent; node; node = node.parent) frames.unshift([node, 0, 1]);
  const pending = [[focus, 0]];
  while (pending.length) {
    const [node, start] = pending.pop();
    frames.push([node, start, node.width / focus.width]);
    let left = start;
    const children = [];
    for (const child of node.children) {
      if (child.width < NARROWEST * focus.width) break;
      children.unshift([child, left]);
      left += child.width / focus.width;
    }
    pending.push(...children);
  }
  return frames;
}

// The share of the routines that pass a test, without counting a match inside another twice.
function shareOf(nodes, isSought) {
  const isCovered = new Set();
  let width = 0;
  for (const node of nodes) {
    if (!isCovered.has(node.parent) && !isSought(node.region)) continue;
    if (!isCovered.has(node.parent)) width += node.width;
    isCovered.add(node);
  }
  return width / nodes[0].width;
}

function render() {
  const nodes = prof.tree();
  if (!nodes[0]?.width) return prof.unmeasured();
  const focus = zoomed(nodes[0]);
  const frames = layOut(focus);
  const measure = prof.measure();
  const selected = prof.selected();
  const inside = frames.filter(([node]) => node.depth >= focus.depth);
  const most = prof.largest(inside.map(([node]) => node[measure]));
  const frame = ([node, left, width]) => {
    const isDim = prof.query() ? !prof.matches(node.region) : node.depth < focus.depth;
    const strength = 24 + 46 * Math.sqrt(Math.min(1, Math.max(0, node[measure] / most) || 0));
    const { name } = prof.data.regions[node.region];
    return el(isDim ? 'button.frame.dim' : 'button.frame', {
      'aria-pressed': String(node.region === selected),
      'aria-label': name,
      'data-key': `frame-${node.index}`,
      style: {
        left: `${100 * left}%`, width: `${100 * width}%`, top: `${node.depth * ROW}px`,
        '--fill': `color-mix(in srgb, ${prof.color(node.region)} ${strength}%, var(--surface))`,
      },
      onclick: () => prof.set({ zoom: prof.pathKey(node), routine: node.parent && node.region }),
      tip: () => [...prof.describe(node), `${format.percent(node.width / nodes[0].width)} of the whole`],
    }, width > 0.02 && [format.fitted(name, (width * innerWidth) / 9), el('span', null, prof.marked(node, 'inclusive'))]);
  };
  const height = (prof.largest(frames.map(([node]) => node.depth)) + 1) * ROW;
  return prof.card('Call paths by width',
    `${prof.sentence(prof.metricName(), prof.scope().text)} A stronger colour is a larger ${measure} amount. Click a frame to zoom.`,
    el('div.options', null,
      focus.parent && el('button.plain', { onclick: () => prof.set({ zoom: null }) }, 'Reset zoom'),
      prof.query() ? el('span.matched', null, `${format.percent(shareOf(nodes, prof.matches))} matches the search`)
        : selected !== null && el('span', null, `${format.percent(shareOf(nodes, (id) => id === selected))} is under the selected routine`),
      prof.familyLegend(frames.map(([node]) => node.region))),
    el('div.flame', { style: { height: `${height}px` } }, frames.map(frame)),
    prof.marksNote(frames.map(([node]) => node)));
}

prof.views.push({
  id: 'flame', title: 'Flame graph', group: 'Code', order: 20, followsRoutine: true,
  has: (data) => data.profiles[0].tree.region.length > 1,
  controls: ['metric', 'scope', 'measure', 'search'], render,
});
