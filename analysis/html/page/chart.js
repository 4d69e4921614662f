// Axes, and marks on them, in SVG.
const { svg } = prof;

// Round values within an axis { min, max, isLog, isWhole }, about `wanted` of them.
function ticks({ min, max, isLog, isWhole }, wanted) {
  const values = [];
  if (isLog) {
    const step = Math.ceil(Math.log10(max / min) / wanted);
    for (let power = Math.ceil(Math.log10(min) - 1e-9); 10 ** power <= max * 1.001; power += step)
      values.push(10 ** power);
    return values;
  }
  const rough = (max - min) / wanted;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(isWhole ? 1 : 0, unit * [1, 2, 5, 10].find((factor) => unit * factor >= rough));
  for (let i = Math.ceil(min / step); i * step <= max + step / 1e6 && values.length < 50; i++)
    values.push(i * step || 0);
  return values;
}

// A round value needs no trailing zeros.
const tickText = (format, value) => format(value).replace(/\.0+(?!\d)|(\.\d*[1-9])0+(?!\d)/, '$1');

function scaleOf({ min, max, isLog }, from, to) {
  const warp = isLog ? Math.log : (value) => value;
  return (value) => from + ((warp(value) - warp(min)) / (warp(max) - warp(min))) * (to - from);
}

function completed(axis) {
  const min = axis.min ?? 0;
  return { ...axis, min, max: axis.max > min ? axis.max : axis.isLog ? 10 * min : min + 1 };
}

// An axis is { max, format, label } and any of min, isLog, isWhole and ticks. `draw` gets the
// scales x and y and the makers line, dot and bar, and returns the marks.
function chart({ title, height = 240, ...axes }, draw) {
  return prof.sized((width) => {
    const [across, up] = [completed(axes.x), completed(axes.y)];
    const [left, right, top, bottom] = [78, width - 24, 12, height - 42];
    const x = scaleOf(across, left, right);
    const y = scaleOf(up, bottom, top);
    const label = (text, properties) => svg('text', { 'text-anchor': 'middle', ...properties }, text);
    const line = (points, color, isDashed) =>
      svg('polyline', {
        class: isDashed ? 'line dashed' : 'line', stroke: color,
        points: points.map(([a, b]) => `${x(a)},${y(b)}`).join(' '),
      });
    const dot = (a, b, color, properties) =>
      svg('circle', { class: 'dot', cx: x(a), cy: y(b), r: 4.5, fill: color, ...properties });
    const bar = (from, to, value, color, properties) => {
      const room = x(to) - x(from);
      const gap = room > 4 ? Math.max(1, room / 12) : 0;
      return svg('rect', {
        class: 'column', x: x(from) + gap, width: Math.max(1, room - 2 * gap),
        y: y(value), height: Math.max(0, bottom - y(value)), fill: color, ...properties,
      });
    };
    return svg('svg', { class: 'chart', width, height, viewBox: `0 0 ${width} ${height}`, role: 'img', 'aria-label': title },
      (up.ticks ?? ticks(up, height / 55)).map((value) => [
        svg('line', { class: 'rule', x1: left, x2: right, y1: y(value), y2: y(value) }),
        label(tickText(up.format, value), { x: left - 8, y: y(value) + 4, 'text-anchor': 'end' }),
      ]),
      (across.ticks ?? ticks(across, width / 80)).map((value) =>
        label(tickText(across.format, value), { x: x(value), y: bottom + 17 })),
      svg('line', { class: 'axis', x1: left, x2: right, y1: bottom, y2: bottom }),
      label(prof.format.capital(across.label), { class: 'title', x: (left + right) / 2, y: height - 4 }),
      label(prof.format.capital(up.label), { class: 'title', transform: `translate(11 ${(top + bottom) / 2}) rotate(-90)` }),
      draw({ x, y, line, dot, bar }));
  });
}

// Labels in a row, for what is drawn on a canvas below or above them.
const ruler = (axis, width, format) =>
  prof.el('div.ruler', { style: { width: `${width}px` } },
    (axis.ticks ?? ticks(axis, Math.max(2, width / (axis.isWhole ? 64 : 110)))).map((value) =>
      prof.el('span', { style: { left: `${scaleOf(axis, 0, width)(value + (axis.shift ?? 0))}px` } },
        tickText(format, value))));

Object.assign(prof, { chart, ruler });
