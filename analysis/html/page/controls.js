// The switches that views share, and the bar that shows the selected routine.
const { el, format } = prof;

const menu = (key, label, options, current) =>
  el('label', null, label,
    el('select', { 'data-key': key, onchange: (event) => prof.set({ [key]: event.target.value }) },
      options.map(([value, text]) => el('option', { value, selected: value === current }, text))));

function scopeMenu({ isByProcess }) {
  const { name, detailed } = prof.data.threads;
  const { thread, together } = prof.scope();
  const noun = !isByProcess ? prof.noun() : prof.data.run.ranks ? 'rank' : 'process';
  const nouns = noun === 'process' ? 'processes' : `${noun}s`;
  const texts = { mean: `Mean of ${nouns}`, sum: `Sum of ${nouns}`, slowest: `Slowest ${noun}`, all: `All ${nouns}` };
  return menu('scope', 'Show',
    [...prof.togethers().map((key) => [key, texts[key]]), ...detailed.map((index) => [index, name[index]])],
    thread ?? together);
}

// It outlives a redraw, so that typing is not disturbed.
const searchBox = el('input.search', {
  type: 'search', placeholder: 'Search  ( / )', 'aria-label': 'Search', spellcheck: 'false',
  oninput() {
    prof.remember({ q: searchBox.value });
    prof.render();
  },
});

// A run with one metric, or one thread, has nothing to choose there.
const SWITCHES = {
  metric: {
    label: 'Metric', isOpen: ({ metrics }) => metrics.length > 1,
    make: () => menu('metric', 'Metric', prof.data.metrics.map(({ name }, m) => [m, name]), prof.metric()),
  },
  scope: { label: 'Show', isOpen: ({ threads }) => threads.detailed.length > 0, make: scopeMenu },
  measure: {
    isOpen: () => true,
    make: () => prof.choice('measure', 'Measure', { exclusive: 'Exclusive', inclusive: 'Inclusive' }, prof.measure()),
  },
};

// Where a switch has no meaning, the view's own words stand in its place.
function switchFor(view, [name, { label, isOpen, make }]) {
  if (!isOpen(prof.data)) return null;
  if (view.controls?.includes(name)) return make(view);
  return view.fixed?.[name] && el('span.fixed', { 'data-fixed': name, tip: () => ['This view has no other choice here.'] },
    label, el('strong', null, view.fixed[name]));
}

const switches = el('div.switches');
const toolbar = el('div.toolbar', null, switches, searchBox);

function updateToolbar(view) {
  switches.replaceChildren(...Object.entries(SWITCHES).map((each) => switchFor(view, each)).filter(Boolean));
  searchBox.hidden = !view.controls?.includes('search');
  if (searchBox.value !== (prof.get('q') ?? '')) searchBox.value = prof.get('q') ?? '';
}

function selectionBar(views) {
  const id = prof.selected();
  if (id === null) return [];
  const region = prof.data.regions[id];
  const row = prof.rows().find((each) => each.region === id);
  const links = views.filter((view) => view.followsRoutine && view !== prof.view());
  return [
    el('div.subject', null, prof.swatch(prof.color(id)),
      el('strong', { tip: () => [region.name] }, format.short(region.name_before_place ?? region.name, 90)),
      el('span', null, format.place(region))),
    row && el('span.figures', null, prof.describe(row).slice(2).filter(Boolean).join(', ')),
    el('div.links', null,
      links.map((view) => el('a', {
        href: prof.href({ view: view.id, file: null, line: null, zoom: null }), 'data-follows': view.id,
      }, view.title)),
      el('button.plain', { onclick: () => prof.set({ routine: null }) }, 'Clear')),
  ].filter(Boolean);
}

Object.assign(prof, { toolbar, searchBox, updateToolbar, selectionBar });
