// Phases, how each moves over its iterations, and what ran in it.
const { el, format, columns } = prof;

function iterationsCard({ name, iterations: { first, last, each }, drift }) {
  const middle = (i) => (first[i] + last[i]) / 2;
  const points = each.map((value, i) => [middle(i), value ?? 0]);
  const tip = (i) => () => [
    first[i] === last[i] ? `Iteration ${first[i]}` : `Iterations ${first[i]}–${last[i]}`,
    `${prof.amount(each[i])} a call`,
  ];
  return prof.card(`${name} over its iterations`,
    `Inclusive ${prof.metricName()} of one call.` +
      (drift ? ` The last quarter takes ${format.fixed(drift)} times as much as the first.` : '') +
      (last.some((end, i) => end > first[i]) ? ' Some points are the mean of a range.' : ''),
    prof.chart({
      title: 'Iterations',
      x: { min: first[0], max: last.at(-1), isWhole: true, format: format.count, label: 'Iteration' },
      y: { max: 1.08 * prof.largest(each), format: prof.amount, label: prof.metricName() },
    }, ({ line, dot }) => [
      line(points, 'var(--compute)'),
      points.map(([x, y], i) => dot(x, y, points.length > 80 ? 'transparent' : 'var(--compute)', { r: 3.5, tip: tip(i) })),
    ]));
}

function render(data) {
  const scope = prof.scope();
  const { rows, left_out: leftOut } = data.phases[scope.slot][prof.metric()];
  if (!prof.profile() || !rows.length) return prof.unmeasured();
  const inScope = (row, index) => ({
    ...row, index, calls: scope.mean(row.calls),
    exclusive: scope.share(row.exclusive), inclusive: scope.share(row.inclusive),
  });
  const phases = rows.map(inScope);
  const keyOf = (phase) => `${phase.name}#${phases.filter(({ name }) => name === phase.name).indexOf(phase)}`;
  const repeats = (phase) => phase.iterations.each.length > 1;
  const chosen = phases.find((phase) => keyOf(phase) === prof.get('phase')) ??
    phases.find(repeats) ?? phases[1] ?? phases[0];
  const name = (phase) =>
    el('button.routine', {
      style: { 'padding-left': `${16 * phase.depth}px` }, 'aria-pressed': String(phase === chosen),
      'data-key': `phase-${phase.index}`, onclick: () => prof.set({ phase: keyOf(phase) }),
    }, el('span', null, phase.name));
  return [
    prof.card('Phases', prof.sentence(prof.metricName(), scope.text), prof.table({
      id: 'phases', rows: phases, isOrdered: true, leftOut,
      columns: [{ key: 'name', label: 'Phase', class: 'name', cell: name },
        { ...columns.amount('inclusive', true), help: 'With the phases nested in it.' },
        { ...columns.amount('exclusive', true), label: 'Own', help: 'Without the phases nested in it.' },
        columns.calls,
        {
          key: 'drift', label: 'Drift', value: (phase) => phase.drift || null, format: format.fixed,
          help: 'A call in the last quarter of the iterations, over one in the first.',
        }],
    })),
    repeats(chosen) && iterationsCard(chosen),
    prof.card(`Largest routines in ${chosen.name}`, prof.sentence(prof.metricName(), scope.text), prof.table({
      id: 'phase', rows: chosen.rows.map(inScope), sort: prof.measure(),
      columns: [columns.placed, columns.amount('exclusive'), columns.amount('inclusive'), columns.calls],
    })),
  ];
}

prof.views.push({
  id: 'phases', title: 'Phases', group: 'Over time', order: 30, has: (data) => Boolean(data.phases),
  controls: ['metric', 'scope', 'measure'], render,
});
