// A trace's calls and messages on a timeline that zooms. Times are in nanoseconds.
const { el, format, columns } = prof;

const LANE_GAP = 10;
const SHORTEST_WINDOW = 100;

// The first position in [from, to) whose value is above `limit`.
function firstAbove(values, limit, from, to) {
  let [low, high] = [from, to];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (values[middle] > limit) high = middle;
    else low = middle + 1;
  }
  return low;
}

const levelCount = (trace) => prof.sum(trace.lanes.map((lane) => (lane.depth.at(-1) ?? 0) + 1));

// For one thread: its own lane and messages, and the lanes at their other ends.
function inScope(trace) {
  const { thread } = prof.scope();
  const own = thread === null ? -1 : trace.lanes.findIndex((lane) => lane.thread === thread);
  const { from, to } = trace.arrows;
  const kept = [...from.keys()].filter((i) => own < 0 || from[i] === own || to[i] === own);
  const ends = new Set(kept.flatMap((i) => [from[i], to[i]]));
  const lanes = [...trace.lanes.keys()].filter((i) => ends.has(i) || (own < 0 ? !trace.lanes[i].is_asleep : i === own));
  const column = ([key, values]) => [key, kept.map((i) => (key === 'from' || key === 'to' ? lanes.indexOf(values[i]) : values[i]))];
  return {
    ...trace,
    lanes: lanes.map((lane) => ({ ...trace.lanes[lane], isCurrent: lane === own })),
    arrows: { ...Object.fromEntries(Object.entries(trace.arrows).map(column)), index: kept },
    critical_path: trace.critical_path.map(([lane, ...times]) => [lanes.indexOf(lane), ...times]).filter(([lane]) => lane >= 0),
  };
}

// A lane's spans are sorted by depth and then by start, so each level is a range of them.
function arrange(trace) {
  const lanes = trace.lanes.map((lane) => ({
    ...lane,
    levels: Array.from({ length: (lane.depth.at(-1) ?? 0) + 1 }, (_, depth) =>
      [depth - 1, depth].map((limit) => firstAbove(lane.depth, limit, 0, lane.depth.length))),
  }));
  const isFlat = prof.measure() === 'exclusive';
  const row = isFlat
    ? Math.max(13, Math.min(32, Math.floor(640 / lanes.length)))
    : Math.max(6, Math.min(16, Math.floor(6000 / levelCount(trace))));
  let height = 0;
  for (const lane of lanes) {
    lane.top = height;
    height += isFlat ? Math.round(1.3 * row) : Math.max(18, lane.levels.length * row + LANE_GAP);
  }
  return { lanes, row, height, indent: isFlat ? 0 : row };
}

function spanAt(lane, depth, time, slack = 0) {
  const [from, to] = lane.levels[depth] ?? [0, 0];
  const i = firstAbove(lane.start, time + slack, from, to) - 1;
  return i >= from && time - slack <= lane.start[i] + lane.length[i] ? i : null;
}

const depthAt = (lane, time) =>
  Math.max(0, lane.levels.findLastIndex((_, depth) => spanAt(lane, depth, time) !== null));

// Does a deeper call lie in this stretch?
function isCovered(lane, depth, from, to) {
  const [first, end] = lane.levels[depth + 1] ?? [0, 0];
  const last = firstAbove(lane.start, to, first, end) - 1;
  return last >= first && lane.start[last] + lane.length[last] > from;
}

function initialWindow(length) {
  const [from, to] = ['from', 'to'].map((key) => prof.position(key, length + 1));
  return from !== null && to > from ? [from, to] : [0, length];
}

function styles() {
  const colors = Object.fromEntries([...Object.keys(prof.FAMILIES), 'other', 'ink', 'surface'].map((key) => [key, prof.themeColor(key)]));
  const isSought = (id) => (prof.query() ? prof.matches(id) : prof.selected() === null || id === prof.selected());
  return {
    ink: colors.ink, surface: colors.surface,
    // Routines of one family differ in strength, so that neighbours can be told apart.
    regions: prof.data.regions.map((_, id) => {
      const family = prof.family(id);
      return isSought(id) ? [colors[family], family === 'compute' ? 0.34 + 0.1 * (id % 4) : 0.62] : [colors.other, 0.25];
    }),
  };
}

function paintSpans(context, { lanes, row, indent }, style, [from, to], width) {
  const scale = width / (to - from);
  context.font = `11px ${getComputedStyle(document.body).fontFamily}`;
  for (const lane of lanes) {
    lane.levels.forEach(([first, end], depth) => {
      const top = lane.top + depth * indent;
      let painted = -1;
      let owed = 0;
      for (let i = Math.max(first, firstAbove(lane.start, from, first, end) - 1); i < end && lane.start[i] < to; i++) {
        const left = Math.max(0, painted, (lane.start[i] - from) * scale);
        const right = Math.min(width, (lane.start[i] + lane.length[i] - from) * scale);
        if (right < left) continue;
        const [color, strength] = style.regions[lane.region[i]];
        // Over their callers, calls must cover no more and no less than their share, so slivers
        // are saved up until they can be seen.
        owed += (right - left) * (1 - lane.idle[i] / (lane.length[i] || 1));
        if (!indent && owed < 0.25) continue;
        const size = indent ? Math.max(0.7, right - left - (right - left > 4)) : owed;
        owed = 0;
        if (indent) painted = left + size;
        const fill = (paint, alpha) => {
          context.fillStyle = paint;
          context.globalAlpha = alpha;
          context.fillRect(left, top, size, row - 1);
        };
        if (!indent) fill(style.surface, 1);
        fill(color, strength * (lane.calls[i] > 1 ? 0.7 : 1));
        if (size < 36 || row < 12) continue;
        const start = from + left / scale;
        if (!indent && isCovered(lane, depth, start, Math.min(start + 250 / scale, lane.start[i] + lane.length[i]))) continue;
        const fits = Math.floor((Math.min(size, indent ? size : 250) - 8) / 6.3);
        const name = format.fitted(prof.data.regions[lane.region[i]].name, fits);
        context.fillStyle = style.ink;
        context.globalAlpha = 1;
        context.fillText(name.length > fits ? `${name.slice(0, fits - 1)}…` : name, left + 4, top + row / 2 + 3.5, size - 6);
      }
    });
  }
}

// Each runs between the innermost calls at its ends. Returns those drawn, with their coordinates.
function paintArrows(context, { lanes, row, indent }, arrows, ink, [from, to], width) {
  const point = (lane, time) =>
    [((time - from) * width) / (to - from), lane.top + row / 2 + (indent && indent * depthAt(lane, time))];
  const drawn = [];
  arrows.sent.forEach((sent, i) => {
    const received = sent + arrows.flight[i];
    if (received >= from && sent <= to)
      drawn.push([i, ...point(lanes[arrows.from[i]], sent), ...point(lanes[arrows.to[i]], received)]);
  });
  context.strokeStyle = context.fillStyle = ink;
  context.globalAlpha = Math.max(0.04, Math.min(0.75, 60 / drawn.length));
  for (const [, x1, y1, x2, y2] of drawn) {
    context.beginPath();
    context.moveTo(x1, y1);
    context.lineTo(x2, y2);
    context.stroke();
    if (drawn.length > 500) continue;
    const angle = Math.atan2(y2 - y1, x2 - x1);
    context.beginPath();
    context.moveTo(x2, y2);
    for (const turn of [-0.4, 0.4]) context.lineTo(x2 - 7 * Math.cos(angle + turn), y2 - 7 * Math.sin(angle + turn));
    context.fill();
  }
  return drawn;
}

// A line along the top of each lane that the critical path runs on, and thin ones where it crosses.
function paintCriticalPath(context, { lanes }, stretches, [from, to], width) {
  const x = (time) => Math.max(-5, Math.min(width + 5, ((time - from) * width) / (to - from)));
  const y = (lane) => lanes[lane].top + 2;
  Object.assign(context, { fillStyle: prof.themeColor('ink'), globalAlpha: 1 });
  const shown = stretches.filter(([, start, end]) => end >= from && start <= to);
  shown.forEach(([lane, start, end], i) => {
    context.fillRect(x(start), y(lane) - 2, Math.max(1, x(end) - x(start)), 4);
    const [next, nextStart] = shown[i + 1] ?? [];
    if (nextStart === end && shown.length < width / 4) context.fillRect(x(end) - 0.75, y(lane), 1.5, y(next) - y(lane));
  });
}

function isNear([, x1, y1, x2, y2], x, y) {
  const along = ((x - x1) * (x2 - x1) + (y - y1) * (y2 - y1)) / ((x2 - x1) ** 2 + (y2 - y1) ** 2);
  return along >= 0 && along <= 1 && Math.hypot(x1 + along * (x2 - x1) - x, y1 + along * (y2 - y1) - y) < 2.5;
}

// With enough digits to tell the ticks of a narrow window apart.
function clockText(span) {
  const [size, unit] = span < 1e4 ? [1e3, 'µs'] : span < 2e9 ? [1e6, 'ms'] : [1e9, 's'];
  const digits = Math.max(0, Math.ceil(Math.log10((12 * size) / span)));
  return (time) => `${(time / size).toLocaleString('en-US', { maximumFractionDigits: digits })} ${unit}`;
}

function timeline(trace, room, actions) {
  const layout = arrange(trace);
  const style = styles();
  const isOneEach = new Set(trace.lanes.map((lane) => lane.process)).size === trace.lanes.length;
  const laneName = (lane) => (isOneEach ? lane.process : `${lane.process} ${lane.stream}`.replace(/^process \d+ /, ''));
  const describeMessage = (i) => {
    const { from: sender, to: receiver, bytes, tag, flight } = trace.arrows;
    return [`From ${laneName(trace.lanes[sender[i]])} to ${laneName(trace.lanes[receiver[i]])}`,
      `${format.bytes(bytes[i])}, tag ${tag[i]}`, `received after ${format.seconds(flight[i] / 1e9)}`];
  };
  const pinned = trace.arrows.index.indexOf(prof.position('message', Infinity));
  const labelWidth = Math.min(200, 14 + 6.5 * prof.largest(trace.lanes.map((lane) => laneName(lane).length)));
  const width = Math.floor(room - labelWidth - 16);
  const ruler = el('div.trace-ruler', { style: { 'padding-left': `${labelWidth}px` } });
  const brush = el('i.brush', { hidden: true });
  let [from, to] = initialWindow(trace.length);
  let arrows = [];
  let pressedAt = null;

  const timeAt = (x) => from + (x / width) * (to - from);
  const spanUnder = ({ offsetX, offsetY }) => {
    const lane = layout.lanes.findLast(({ top }) => top <= offsetY) ?? layout.lanes[0];
    const depth = layout.indent ? Math.floor((offsetY - lane.top) / layout.row) : depthAt(lane, timeAt(offsetX));
    return [lane, spanAt(lane, depth, timeAt(offsetX)) ?? spanAt(lane, depth, timeAt(offsetX), (to - from) / width)];
  };
  const arrowUnder = (event) => (arrows.length <= 500 ? arrows.find((each) => isNear(each, event.offsetX, event.offsetY))?.[0] : undefined);
  function tip(event) {
    if (arrowUnder(event) !== undefined) return [...describeMessage(arrowUnder(event)), 'Click to pin it.'];
    const [lane, i] = spanUnder(event);
    return i === null ? null : [prof.data.regions[lane.region[i]].name, laneName(lane),
      `${format.seconds(lane.length[i] / 1e9)}, from ${clockText(to - from)(lane.start[i])}`,
      lane.calls[i] > 1 && `${format.count(lane.calls[i])} calls merged, perhaps of other routines too, which fill ${format.seconds((lane.length[i] - lane.idle[i]) / 1e9)}`];
  }
  function paint() {
    context.clearRect(0, 0, width, layout.height);
    paintSpans(context, layout, style, [from, to], width);
    if (prof.get('critical') !== 'off') paintCriticalPath(context, layout, trace.critical_path, [from, to], width);
    arrows = prof.get('messages') === 'off' ? [] : paintArrows(context, layout, trace.arrows, style.ink, [from, to], width);
    const [, x1, y1, x2, y2] = arrows.find(([i]) => i === pinned) ?? [];
    if (x1 !== undefined) {
      Object.assign(context, { strokeStyle: prof.themeColor('gpu'), globalAlpha: 1, lineWidth: 3 });
      context.stroke(new Path2D(`M${x1} ${y1}L${x2} ${y2}`));
      context.lineWidth = 1;
    }
    ruler.replaceChildren(prof.ruler({ min: from, max: to }, width, clockText(to - from)));
    node.dataset.window = `${from} ${to}`;
  }
  function show(start, span) {
    const length = Math.round(Math.min(trace.length, Math.max(SHORTEST_WINDOW, span)));
    from = Math.round(Math.max(0, Math.min(trace.length - length, start)));
    to = from + length;
    prof.remember(length < trace.length ? { from, to } : { from: null, to: null });
    paint();
  }
  const zoom = (factor, centre = (from + to) / 2) => show(centre - (centre - from) * factor, (to - from) * factor);
  const pan = (part) => show(from + part * (to - from), to - from);
  Object.assign(actions, {
    '+': () => zoom(0.5), '=': () => zoom(0.5), '-': () => zoom(2), 0: () => show(0, trace.length),
    ArrowLeft: () => pan(-0.2), ArrowRight: () => pan(0.2),
  });

  const [node, context] = prof.canvas(width, layout.height, {
    tabindex: 0, role: 'img', 'aria-label': 'Trace', 'data-key': 'trace', tip,
    onkeydown: (event) => !event.ctrlKey && !event.metaKey && !event.altKey && actions[event.key]?.(),
    onwheel(event) {
      const sideways = event.shiftKey ? event.deltaX || event.deltaY : Math.abs(event.deltaX) > Math.abs(event.deltaY) && event.deltaX;
      if (event.ctrlKey || event.metaKey) zoom(Math.exp(Math.max(-50, Math.min(50, event.deltaY)) / 120), timeAt(event.offsetX));
      else if (sideways) pan(sideways / width);
      else return;
      event.preventDefault();
    },
    onpointerdown(event) {
      if (event.button) return;
      pressedAt = event.offsetX;
      node.setPointerCapture(event.pointerId);
    },
    onpointermove({ offsetX }) {
      brush.hidden = pressedAt === null;
      Object.assign(brush.style, { left: `${Math.min(offsetX, pressedAt)}px`, width: `${Math.abs(offsetX - pressedAt)}px` });
    },
    onpointerup(event) {
      if (pressedAt === null) return;
      const [left, right] = [pressedAt, event.offsetX].sort((a, b) => a - b);
      const [lane, i] = spanUnder(event);
      pressedAt = null;
      brush.hidden = true;
      if (right - left > 4) show(timeAt(left), timeAt(right) - timeAt(left));
      else if (arrowUnder(event) !== undefined) prof.set({ message: trace.arrows.index[arrowUnder(event)] });
      else prof.set({ routine: i === null || lane.region[i] === prof.selected() ? null : lane.region[i] });
    },
  });
  paint();
  return [ruler, el('div.grid', null,
    el('div.labels', { style: { width: `${labelWidth}px` } },
      layout.lanes.map((lane) => el(lane.isCurrent ? 'div.current' : 'div', { style: { top: `${lane.top + Math.max(7, layout.row / 2)}px` } }, laneName(lane)))),
    el('div.cells', null, node, brush)),
  pinned >= 0 && el('p.note.pinned', null, `${describeMessage(pinned).join(', ')}. `,
    el('button.link', { onclick: () => prof.set({ message: null }) }, 'Unpin'))];
}

function noiseCard({ noise }) {
  const seconds = (key, label, bar) => ({ key, label, bar, format: format.seconds });
  return noise.length > 0 && prof.card('Noise', 'Delays of like length that come at a steady rate.', prof.table({
    id: 'noise', isOrdered: true,
    rows: noise.map((source) => ({ ...source, region: source.region?.id })),
    columns: [columns.routine('region', 'Always in'), seconds('lost_seconds', 'Lost', true),
      seconds('length_seconds', 'Each'), seconds('period_seconds', 'Every'),
      { key: 'count', label: 'Delays', format: format.count }],
  }));
}

function render(data) {
  const trace = inScope(data.trace);
  const scope = prof.scope();
  const isMissing = scope.slot > 0 && !trace.lanes.some((lane) => lane.isCurrent);
  const what = prof.sentence(prof.measure() === 'exclusive' ? 'The innermost call' : 'Whole call stacks',
    scope.slot > 0 && !isMissing && `on ${scope.text}${trace.lanes.length > 1 ? ' and those that it has messages with' : ''}`);
  const actions = {};
  const button = (key, text, label) => el('button.plain', { 'aria-label': label, onclick: () => actions[key]() }, text);
  return [
    isMissing && el('p.note', null, `The report has no trace of ${scope.text}, so this shows all that it has.`),
    prof.card('Calls and messages', `${what} Drag across a stretch to zoom, or scroll with Ctrl; scroll with Shift to move. Click a call to select its routine, or a message to pin it.${trace.critical_path.length ? ' The thick line is the critical path.' : ''}`,
      el('div.options', null,
        el('div.buttons', null, button('+', '+', 'Zoom in'), button('-', '−', 'Zoom out'),
          button('ArrowLeft', '←', 'Earlier'), button('ArrowRight', '→', 'Later'), button(0, 'Whole run')),
        trace.arrows.sent.length > 0 && prof.choice('messages', 'Messages', { on: 'With messages', off: 'Without' }),
        trace.critical_path.length > 0 && prof.choice('critical', 'Critical path', { on: 'With the critical path', off: 'Without it' }),
        prof.familyLegend([...new Set(trace.lanes.flatMap((lane) => lane.region))])),
      prof.sized((width) => timeline(trace, width, actions))),
    noiseCard(trace.findings),
  ];
}

prof.views.push({
  id: 'trace', title: 'Trace', group: 'Over time', order: 20, followsRoutine: true,
  // Whole stacks while they fit on a screen or so.
  measure: ({ trace }) => (levelCount(prof.scope().slot ? inScope(trace) : trace) > 50 ? 'exclusive' : 'inclusive'),
  has: (data) => Boolean(data.trace),
  scopes: ['all'], controls: ['scope', 'measure', 'search'], fixed: { metric: 'Wall time' }, render,
});
