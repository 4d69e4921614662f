// The verdict and findings of prof summary, each linked to its evidence.
const { el, format } = prof;

const SHARE_COLORS = {
  compute: 'compute', mpi: 'mpi', io: 'io', threads: 'wait', blocked: 'violet', gpu: 'gpu',
};
// From the views of pprof, which findings name, to those of this page.
const EVIDENCE = { flat: 'routines', metrics: 'routines', openmp: 'threads' };
const SECTION_VIEWS = { efficiency: 'ranks' };

const titleOf = (id) => prof.views.find((view) => view.id === id).title;

function verdict({ verdict: text, shares, share_labels: labels }) {
  const parts = Object.entries(shares)
    .map(([key, value], i) => ({
      value,
      color: `var(--${SHARE_COLORS[key] ?? 'other'})`,
      label: `${labels[i]} ${format.percent(value)}`,
    }))
    .filter(({ value }) => value >= 0.0005 && shares.compute !== null);
  return el('section.card.verdict', null, el('h2', null, text),
    parts.length > 0 && [prof.stack(parts, 1), prof.legend(parts)]);
}

const shortened = (text, named) => (named ? text.replaceAll(named.name, () => format.short(named.name, 90)) : text);

function finding(found) {
  const asked = EVIDENCE[found.see.view] ?? found.see.view;
  const view = prof.offers(asked) ? asked : 'routines';
  const { routine, region } = found.see;
  const subject = (view === 'mpi' || view === 'threads' ? (region ?? routine) : (routine ?? region))?.id;
  const link = (id, target, text) =>
    el('a', { href: prof.href({ view: id, routine: target, scope: null, file: null, line: null }) }, text);
  return el('li.finding', null,
    el('div.saving', null, el('strong', null, format.percent(found.saving_fraction)),
      `up to ${format.seconds(found.saving_seconds)}`),
    el('div', null,
      el('h3', null, found.title, found.routine && [' in ', el('code', null, format.short(found.routine, 90))]),
      el('p', null, [routine, region].reduce(shortened, found.evidence)),
      found.caveat && el('p.warning', null, found.caveat),
      el('p.advice', null, found.advice),
      el('p.evidence', null,
        link(view, subject, `Evidence: ${titleOf(view)}`),
        found.file && routine && prof.offers('source') && link('source', routine.id, format.place(found)))));
}

const hotSpots = (spots) =>
  prof.table({
    id: 'hot', isOrdered: true,
    rows: spots.map((spot) => ({ ...spot, region: spot.id, user: spot.used_by?.id })),
    columns: [prof.columns.placed, ...(spots.some((spot) => spot.used_by) ? [prof.columns.routine('user', 'Most of all for')] : []), {
      key: 'share', label: 'Share of time', format: format.percent, bar: true,
      mark: (spot) => (spot.estimated ? '≈ ' : ''),
    }, ...(spots.some((spot) => spot.asleep >= 0.1) ? [prof.columns.figure('asleep', 'Asleep', format.percent)] : [])],
  });

function section([key, { title, figures, note }]) {
  const view = SECTION_VIEWS[key] ?? key;
  return el('section.card', null,
    el('h2', null, prof.offers(view) ? el('a', { href: prof.href({ view }) }, title) : title),
    el('dl', null, Object.values(figures).map(({ label, text, detail }) =>
      el('div', null, el('dt', null, label), el('dd', null, text), detail && el('dd.detail', null, detail)))),
    note && el('p.footnote', null, note));
}

// The sentence on a crash sends its reader to pprof; here a link does better.
function warnings(condition, crash) {
  const lines = condition.filter((text) => !crash || !text.startsWith(crash.description));
  const where = prof.href({ view: 'source', routine: null, file: null, line: null });
  if (crash) lines.unshift([crash.description, ' ', el('a', { href: where }, 'See where')]);
  return lines.length > 0 && el('div.warning', null, lines.map((line) => el('p', null, line)));
}

prof.views.push({
  id: 'summary', title: 'Summary', group: 'Overview', order: 10,
  fixed: { metric: 'All', scope: 'The whole run', measure: 'Exclusive' },
  render: ({ summary, crash }) => [
    warnings(summary.condition, crash),
    verdict(summary),
    summary.findings.length > 0 &&
      prof.card('Findings', 'By the most wall time that a fix could save.',
        el('ol.findings', null, summary.findings.map(finding))),
    summary.hot_spots.length > 0 && prof.card('Hot spots', 'Exclusive time, as a share of the working threads’.', hotSpots(summary.hot_spots)),
    el('div.sections', null, Object.entries(summary.sections).map(section)),
    summary.not_measured.length > 0 && el('p.footnote', null,
      `Not measured: ${summary.not_measured.map(({ what, how }) => (how ? `${what} (${how})` : what)).join(', ')}.`),
  ],
});
