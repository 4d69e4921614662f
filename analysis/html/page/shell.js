// Unpacks the data, and draws the frame and the chosen view.
//
// A view is { id, title, group, order, render(data) } and any of: has(data), without which it is
// always offered; controls, of metric, scope, measure and search; fixed, the words for each of the
// first three that it lacks; measure(data), unless it starts out exclusive; scopes, unless they are
// mean and sum; isByProcess; followsRoutine, to be linked from the selection; notesOf, a view's id.
const { el, format } = prof;

const GROUPS = ['Overview', 'Code', 'Parallel', 'Over time', 'Resources', 'Runs'];
const FOLLOWING_KEYS = { r: 'routines', f: 'flame', t: 'tree', g: 'graph', s: 'source' };
const PAPER_WIDTH = 700; // pixels between the margins of A4

async function unpack() {
  const source = document.getElementById('data');
  const text = atob(source.textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  source.remove();
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream('deflate'))).json();
}

const loading = document.getElementById('loading');
const data = await unpack().catch((error) => {
  loading.textContent = 'This report cannot be opened. The file is cut short, or the browser is from before 2023.';
  throw error;
});
// A large run's list has only the regions that some view refers to.
const LEFT_OUT = { name: '(left out of this report)', kind: 'routine', file: '', line: 0, last_line: 0 };
data.regions = data.regions.map((region) => region ?? LEFT_OUT);

const views = prof.views
  .filter((view) => view.has?.(data) ?? true)
  .sort((a, b) => GROUPS.indexOf(a.group) - GROUPS.indexOf(b.group) || a.order - b.order);
const prefersDark = matchMedia('(prefers-color-scheme: dark)');
let isPrinting = false;
const theme = () => isPrinting ? 'light' : prof.option('theme', prefersDark.matches ? ['dark', 'light'] : ['light', 'dark']);

const navigation = el('nav', { 'aria-label': 'Views' });
const title = el('h1');
const content = el('div.content');
const selection = el('aside.selection', { 'aria-label': 'Selected routine' });
const themeButton = el('button.plain', {
  onclick: () => prof.set({ theme: theme() === 'dark' ? 'light' : 'dark' }),
});
// A partial or disturbed run is flagged over every view.
const { condition } = data.summary;
const caution = el('button.caution', {
  hidden: !condition.length, tip: () => ['Before you trust the figures', ...condition],
  onclick: () => prof.set({ view: 'summary' }),
}, format.plural(condition.length, 'warning'));
const main = el('main', { tabindex: -1 }, el('div.heading', null, title, prof.toolbar), content);

const links = (current) =>
  GROUPS.filter((group) => views.some((view) => view.group === group)).map((group) =>
    el('div.group', null, el('span', null, group),
      views.filter((view) => view.group === group).map((view) =>
        el('a', {
          href: prof.href({ view: view.id, q: null }),
          'aria-current': view === current && 'page',
          'data-key': `view-${view.id}`,
        }, view.title))));

const notes = (view) =>
  data.notes.filter((note) => note.view === (view.notesOf ?? view.id))
    .map((note) => el('p.note', null, note.text));

let drawn;

function render() {
  const view = prof.view();
  const focused = document.activeElement?.dataset?.key;
  const top = view === drawn ? scrollY : 0;
  document.documentElement.dataset.theme = theme();
  document.title = `${view.title} · ${format.baseName(data.run.command.split(' ')[0]) || 'prof'}`;
  themeButton.textContent = theme() === 'dark' ? 'Light theme' : 'Dark theme';
  title.textContent = view.title;
  prof.showTip(null);
  prof.updateToolbar(view);
  navigation.replaceChildren(...links(view));
  selection.replaceChildren(...prof.selectionBar(views));
  content.replaceChildren(el('div.view', { 'data-view': view.id }, notes(view), view.render(data)));
  prof.drawSized();
  // In a narrow window the views are one row, which scrolls.
  const current = navigation.querySelector('[aria-current]');
  navigation.scrollLeft = current.offsetLeft - (navigation.clientWidth - current.offsetWidth) / 2;
  scrollTo(0, top);
  if (focused) document.querySelector(`[data-key="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
  drawn = view;
}

function onKey(event) {
  if (event.target.matches('input, select') || event.metaKey || event.defaultPrevented) return;
  const step = (by) =>
    prof.set({ view: views.at((views.indexOf(prof.view()) + by) % views.length).id, q: null });
  const action = {
    '/': () => {
      if (prof.searchBox.hidden) prof.set({ view: 'routines' });
      prof.searchBox.focus();
    },
    ...Object.fromEntries(Object.entries(FOLLOWING_KEYS).map(([key, id]) =>
      [key, () => selection.querySelector(`[data-follows="${id}"]`)?.click()])),
    // The bar of the selected routine is last in the document, but belongs right after its row.
    Tab: !event.shiftKey && event.target.matches('.routine[aria-pressed="true"]') && selection.querySelector('a') &&
      (() => selection.querySelector('a').focus()),
    '[': () => step(-1),
    ']': () => step(1),
    Escape: () => prof.selected() !== null && prof.set({ routine: null }),
  }[event.key];
  if (!action || (event.ctrlKey && !event.altKey)) return;
  event.preventDefault();
  action();
}

Object.assign(prof, {
  data, render,
  view: () => views.find(({ id }) => id === prof.get('view')) ?? views[0],
  offers: (id) => views.some((view) => view.id === id),
});

const began = data.start > 0 &&
  new Date(1000 * data.start).toLocaleString('en-GB', { dateStyle: 'medium', timeStyle: 'short' });
loading.replaceWith(
  el('button.skip', { onclick: () => main.focus() }, 'Skip to the view'),
  el('header', null,
    el('span.brand', null, 'prof'),
    el('code.command', null, data.run.command || format.baseName(data.run.path)),
    el('span.about', null,
      [data.summary.run.shape, data.run.wall_seconds > 0 && format.seconds(data.run.wall_seconds),
        data.run.exit_status > 0 && `exit status ${data.run.exit_status}`, began]
        .filter(Boolean).join(' · ')),
    caution, themeButton),
  navigation, main, selection);
render();

let width = innerWidth;
addEventListener('keydown', onKey);
addEventListener('resize', () => {
  if (width !== innerWidth) render();
  width = innerWidth;
});
// A canvas keeps the colours and the width that it was drawn with, so paper gets it anew, scaled.
for (const name of ['beforeprint', 'afterprint'])
  addEventListener(name, () => {
    isPrinting = name === 'beforeprint';
    render();
    content.style.setProperty('--to-paper', Math.min(1, PAPER_WIDTH / content.clientWidth));
  });
prefersDark.addEventListener('change', render);
