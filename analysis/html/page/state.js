// All that the reader has chosen lives in the URL's fragment, so links and Back work. Anyone can
// edit a URL, so each value is checked where it is read.
let state = new URLSearchParams(location.hash.slice(1));

function changed(changes, from = state) {
  const next = new URLSearchParams(from);
  // A search belongs to its view. A file, a line and a zoom belong to the routine that led to them.
  const isNew = (key) => key in changes && String(changes[key]) !== String(state.get(key));
  if (isNew('view')) next.delete('q');
  if (isNew('routine') && changes.routine !== null) for (const key of ['file', 'line', 'zoom']) next.delete(key);
  for (const [key, value] of Object.entries(changes)) {
    if (value === null || value === undefined || value === '') next.delete(key);
    else next.set(key, value);
  }
  return next;
}

let pending;

Object.assign(prof, {
  get: (key) => state.get(key),

  // The value if it is one of `allowed`, or else the first of those.
  option: (key, allowed) => (allowed.includes(state.get(key)) ? state.get(key) : allowed[0]),

  // The value as a position in a list of this length, or null.
  position(key, length) {
    const text = state.get(key) ?? '';
    return /^\d+$/.test(text) && Number(text) < length ? Number(text) : null;
  },

  href: (changes) => `#${changed(changes)}`,

  set(changes) {
    clearTimeout(pending);
    state = changed(changes);
    history.pushState(null, '', `#${state}`);
    prof.render();
  },

  // For typing and zooming: no step in the history, and no redraw. Browsers limit the rate.
  remember(changes) {
    clearTimeout(pending);
    state = changed(changes);
    for (const link of document.querySelectorAll('a[href^="#"]')) link.hash = `#${changed(changes, link.hash.slice(1))}`;
    pending = setTimeout(() => history.replaceState(null, '', `#${state}`), 100);
  },
});

addEventListener('popstate', () => {
  clearTimeout(pending);
  state = new URLSearchParams(location.hash.slice(1));
  prof.render?.();
});
