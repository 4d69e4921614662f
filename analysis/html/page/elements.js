// The pieces that views are built from. A string always becomes a text node, never markup.
globalThis.prof = { views: [] };

function fill(node, properties, children) {
  for (const [name, value] of Object.entries(properties ?? {})) {
    if (value === undefined || value === null || value === false) continue;
    if (name.startsWith('on')) node.addEventListener(name.slice(2), value);
    else if (name === 'style')
      for (const [key, text] of Object.entries(value)) node.style.setProperty(key, text);
    else if (name === 'tip') node.tip = value;
    else node.setAttribute(name, value === true ? '' : value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) node.append(child);
  return node;
}

// el('p.note', { onclick, style, tip }, ...children). A `tip` returns the lines of a tooltip.
function el(selector, properties, ...children) {
  const [tag, ...classes] = selector.split('.');
  const node = fill(document.createElement(tag), properties, children);
  node.classList.add(...classes);
  return node;
}

const svg = (tag, properties, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), properties, children);

const card = (title, caption, ...children) =>
  el('section.card', null, el('h2', null, title), caption && el('p.caption', null, caption), children);

const empty = (text) => el('p.empty', null, text);

const tiles = (entries) =>
  el('div.tiles', null, entries.filter(Boolean).map(([label, value, detail]) =>
    el('div.tile', null, el('span', null, label), el('strong', null, value),
      detail && el('span', null, detail))));

// A name that gives way in its middle where it lacks room: first its scope, and never its end.
function fittedName(name) {
  const text = prof.format.short(name);
  const scope = text.match(/^[^(]*::/)?.[0] ?? '';
  const end = Math.max(scope.length, text.replace(/(, line |:)\d+$/, '').length - 12);
  return el('span.fitted', null, scope && el('span.scope', null, scope),
    end > scope.length && el('span.stem', null, text.slice(scope.length, end)), el('span', null, text.slice(end)));
}

const swatch = (color) => el('i.swatch', { style: { background: color } });

const legend = (entries) =>
  el('div.legend', null, entries.map(({ color, label }) => el('span', null, swatch(color), label)));

// One bar in parts, each { color, value, label }, and `whole` wide.
const stack = (parts, whole) =>
  el('div.stack', null, parts.filter((part) => part.value > 0).map((part) =>
    el('i', {
      style: { width: `${(100 * part.value) / whole}%`, background: part.color },
      tip: () => [part.label].flat(),
    })));

// Buttons of which one is pressed. The choice is kept in the URL under `key`.
const choice = (key, label, options, current = prof.option(key, Object.keys(options))) =>
  el('div.choice', { role: 'group', 'aria-label': label },
    Object.entries(options).map(([value, text]) =>
      el('button', {
        'aria-pressed': String(value === current),
        'data-key': `${key}-${value}`,
        onclick: () => prof.set({ [key]: value }),
      }, text)));

let waiting = [];

// A box whose content needs its width: `draw(width)` runs once the view is in the document.
function sized(draw) {
  const box = el('div.sized');
  waiting.push([box, draw]);
  return box;
}

function drawSized() {
  const boxes = waiting.map(([box, draw]) => [box, draw, Math.max(box.clientWidth, 240)]);
  waiting = [];
  for (const [box, draw, width] of boxes) fill(box, null, [draw(width)]);
}

// A canvas at the screen's own resolution, whose context counts in CSS pixels.
function canvas(width, height, properties) {
  const ratio = Math.min(devicePixelRatio, 16000 / height);
  const node = el('canvas', {
    width: Math.round(width * ratio),
    height: Math.round(height * ratio),
    style: { width: `${width}px`, height: `${height}px` },
    ...properties,
  });
  const context = node.getContext('2d');
  context.scale(ratio, ratio);
  return [node, context];
}

// A colour of the current theme, for a canvas.
const themeColor = (name) =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

const tooltip = el('div.tooltip', { role: 'status', hidden: true });

function showTip(lines, x, y) {
  tooltip.hidden = !lines;
  if (!lines) return;
  tooltip.replaceChildren(...lines.filter(Boolean).map((line) => el('div', null, line)));
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  tooltip.style.left = `${Math.max(4, Math.min(x + 14, innerWidth - width - 20))}px`;
  tooltip.style.top = `${y + height + 24 > innerHeight ? y - height - 10 : y + 18}px`;
}

function tipOf(event) {
  let node = event.target;
  while (node && !node.tip) node = node.parentNode;
  return node?.tip(event);
}

document.body.append(tooltip);
addEventListener('mousemove', (event) => showTip(tipOf(event), event.clientX, event.clientY));
addEventListener('scroll', () => showTip(null), true);
addEventListener('focusin', (event) => {
  if (!event.target.matches?.('button:focus-visible')) return;
  const box = event.target.getBoundingClientRect();
  showTip(tipOf(event), box.left, box.bottom - 10);
});

Object.assign(prof, {
  el, svg, card, empty, tiles, fittedName, swatch, legend, stack, choice,
  sized, drawSized, canvas, themeColor, showTip,
});
