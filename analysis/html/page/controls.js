// The switches that views share, and the bar that shows the selected routine.
const { el, format } = prof;

const menu = (key, label, options, current) =>
  el('label', null, label,
    el('select', { 'data-key': key, onchange: (event) => prof.set({ [key]: event.target.value }) },
      options.map(([value, text]) => el('option', { value, selected: value === current }, text))));

function scopeMenu(together) {
  const { name, detailed } = prof.data.threads;
  const { thread, isMean } = prof.scope();
  return detailed.length > 0 &&
    menu('scope', 'Show', [...together, ...detailed.map((index) => [index, name[index]])],
      thread ?? (isMean ? 'mean' : 'sum'));
}

// It outlives a redraw, so that typing is not disturbed.
const searchBox = el('input.search', {
  type: 'search', placeholder: 'Search  ( / )', 'aria-label': 'Search', spellcheck: 'false',
  oninput() {
    prof.remember({ q: searchBox.value });
    prof.render();
  },
});

const makers = {
  metric: () => prof.data.metrics.length > 1 &&
    menu('metric', 'Metric', prof.data.metrics.map(({ name }, m) => [m, name]), prof.metric()),
  scope: () => scopeMenu([['mean', `Mean of ${prof.noun()}s`], ['sum', `Sum of ${prof.noun()}s`]]),
  // For figures that are never averaged.
  threads: () => scopeMenu([[prof.scope().isMean ? 'mean' : 'sum', `All ${prof.noun()}s`]]),
  measure: () => prof.choice('measure', 'Measure', { exclusive: 'Exclusive', inclusive: 'Inclusive' }, prof.measure()),
};

const switches = el('div.switches');
const toolbar = el('div.toolbar', null, switches, searchBox);

function updateToolbar({ controls = [] }) {
  switches.replaceChildren(...controls.map((name) => makers[name]?.()).filter(Boolean));
  searchBox.hidden = !controls.includes('search');
  if (searchBox.value !== (prof.get('q') ?? '')) searchBox.value = prof.get('q') ?? '';
}

function selectionBar(views) {
  const id = prof.selected();
  if (id === null) return [];
  const region = prof.data.regions[id];
  const row = prof.rows().find((each) => each.region === id);
  const links = views.filter((view) => view.followsRoutine && view !== prof.view());
  return [
    el('div.subject', null, prof.swatch(prof.color(id)), el('strong', null, region.name),
      el('span', null, format.place(region))),
    row && el('span.figures', null, prof.describe(row).slice(2).filter(Boolean).join(', ')),
    el('div.links', null,
      links.map((view) => el('a', { href: prof.href({ view: view.id }) }, view.title)),
      el('button.plain', { onclick: () => prof.set({ routine: null }) }, 'Clear')),
  ].filter(Boolean);
}

Object.assign(prof, { toolbar, searchBox, updateToolbar, selectionBar });
