// A grid of coloured cells on a canvas, for heat maps, matrices and layouts.
const { el } = prof;

const SHADES = 64;
const stops = () => prof.themeColor('heat').split(/,\s*/);

function palette() {
  const colors = stops().map((stop) => [1, 3, 5].map((at) => parseInt(stop.slice(at, at + 2), 16)));
  return Array.from({ length: SHADES }, (_, shade) => {
    const place = (shade / (SHADES - 1)) * (colors.length - 1);
    const low = Math.min(Math.floor(place), colors.length - 2);
    const mixed = colors[low].map((part, i) => part + (colors[low + 1][i] - part) * (place - low));
    return `rgb(${mixed.map(Math.round)})`;
  });
}

const heatLegend = (low, high) =>
  el('div.legend', null, el('span', null, low,
    el('i.ramp', { style: { background: `linear-gradient(to right, ${stops()})` } }), high));

// Where columns are too narrow to see, the hottest stands for its neighbours.
function hottest({ columns, heat }, row, slot, slots) {
  let best = Math.floor((slot * columns) / slots);
  const end = Math.floor(((slot + 1) * columns) / slots);
  for (let column = best + 1; column < end; column++)
    if ((heat(row, column) ?? -1) > (heat(row, best) ?? -1)) best = column;
  return best;
}

function paint(spec, context, { slots, cellWidth, cellHeight }) {
  const colors = palette();
  const gap = Math.min(cellWidth, cellHeight) >= 7 ? 1 : 0;
  for (let row = 0; row < spec.rows; row++) {
    for (let slot = 0; slot < slots; slot++) {
      const heat = spec.heat(row, hottest(spec, row, slot, slots));
      if (heat === null) continue;
      const [x, y] = [Math.round(slot * cellWidth), Math.round(row * cellHeight)];
      context.fillStyle = colors[Math.round(Math.max(0, Math.min(1, heat || 0)) * (SHADES - 1))];
      context.fillRect(x, y, Math.round((slot + 1) * cellWidth) - x - gap,
        Math.round((row + 1) * cellHeight) - y - (cellHeight >= 12 ? 1 : gap));
    }
  }
}

const cursors = new Map();

// { title, rows, columns, heat(row, column) from 0 to 1 or null, describe(row, column) } and any
// of: pick(row, column); rowLabel(row) with labelWidth; columnLabel(column) with columnTitle;
// marks, a list of [row, column] to outline, where null is a whole row or column; rowHeight, without
// which the cells are square and the grid at most `side` high.
function grid(spec) {
  return prof.sized((room) => {
    const { title, rows, columns, rowHeight, side = 560 } = spec;
    const labelWidth = spec.rowLabel ? Math.min(spec.labelWidth, room / 2) : 0;
    const available = room - labelWidth - 16;
    const cellHeight = rowHeight ?? Math.max(1, Math.min(available / columns, side / rows, 72));
    const width = Math.floor(Math.min(available, columns * (rowHeight ? 160 : cellHeight)));
    const slots = Math.min(columns, rowHeight ? Math.floor(width / 4) : width);
    const cellWidth = width / slots;
    const cellAt = (event) => {
      const row = Math.max(0, Math.min(rows - 1, Math.floor(event.offsetY / cellHeight)));
      const slot = Math.max(0, Math.min(slots - 1, Math.floor(event.offsetX / cellWidth)));
      return [row, hottest(spec, row, slot, slots)];
    };
    const cursor = el('i.cursor');
    const moveCursor = (down, right) => {
      const [oldRow, oldColumn] = cursors.get(title) ?? [0, 0];
      const row = Math.max(0, Math.min(rows - 1, oldRow + down));
      const column = Math.max(0, Math.min(columns - 1, oldColumn + right));
      cursors.set(title, [row, column]);
      Object.assign(cursor.style, {
        left: `${(column * width) / columns}px`, top: `${row * cellHeight}px`,
        width: `${cellWidth}px`, height: `${cellHeight}px`,
      });
      return [row, column];
    };
    const onkeydown = (event) => {
      if (event.key === 'Enter') spec.pick?.(...moveCursor(0, 0));
      const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
      if (!step) return;
      event.preventDefault();
      const lines = spec.describe(...moveCursor(...step.map((by) => by * (event.shiftKey ? 16 : 1))));
      const box = cursor.getBoundingClientRect();
      prof.showTip(lines, box.right, box.top);
    };
    const [node, context] = prof.canvas(width, Math.round(rows * cellHeight), {
      tabindex: 0, role: 'img', 'aria-label': title, 'data-key': title, onkeydown,
      onclick: (event) => spec.pick?.(...cellAt(event)),
      tip: (event) => spec.describe(...cellAt(event)),
    });
    paint(spec, context, { slots, cellWidth, cellHeight });
    moveCursor(0, 0);
    const every = 2 ** Math.max(0, Math.ceil(Math.log2((cellHeight < 8 ? 40 : 16) / cellHeight)));
    const labels = Array.from({ length: spec.rowLabel ? Math.ceil(rows / every) : 0 }, (_, i) =>
      el('div', { style: { top: `${(i * every + 0.5) * cellHeight}px` } }, spec.rowLabel(i * every)));
    const marker = ([row, column]) => el('i.marker', {
      style: {
        left: `${(column * width) / columns}px`, width: `${column === null ? width : width / columns}px`,
        top: `${row * cellHeight}px`, height: `${(row === null ? rows : 1) * cellHeight}px`,
      },
    });
    // A square matrix has the same labels on both sides.
    const ticks = rows === columns && !rowHeight && spec.rowLabel && cellHeight < 8 ? labels.map((_, i) => i * every) : null;
    const axis = { min: 0, max: columns, isWhole: true, shift: 0.5, ticks };
    return el('div.grid', null,
      el('div.labels', { style: { width: `${labelWidth}px` } }, labels),
      el('div.cells', null, node, cursor, spec.marks?.map(marker), spec.columnLabel && [
        prof.ruler(axis, width, (column) => (column < columns ? spec.columnLabel(column) : '')),
        el('div.axis-title', null, spec.columnTitle),
      ]));
  });
}

Object.assign(prof, { grid, heatLegend });
