// Several runs side by side: speedup, each routine's part of each run, and correlations.
const { el, format, columns } = prof;

const COLORS = ['compute', 'mpi', 'io', 'wait', 'sky', 'gpu', 'violet', 'yellow'];

const formula = (model) =>
  model?.formula.replaceAll('*', '·').replaceAll('log2', 'log₂').replace(/\^2(?![\d.])/g, '²').replace(/\^3(?![\d.])/g, '³');

function curve({ points }, key, y, ideal) {
  const measured = points.filter((point) => !point.extrapolated);
  const xy = (list) => list.map((point) => [point.cores, point[key]]);
  const every = Math.ceil(points.length / 9);
  const x = {
    min: points[0].cores, max: points.at(-1).cores, isLog: true, format: format.count, label: 'Cores',
    ticks: points.map((point) => point.cores).filter((_, i) => i % every === 0),
  };
  return [
    prof.chart({ title: y.label, height: 300, x, y }, ({ line, dot }) => [
      line(points.map((point) => [point.cores, ideal(point)]), 'var(--other)'),
      line(xy(points.slice(measured.length - 1)), 'var(--compute)', true),
      line(xy(measured), 'var(--compute)'),
      points.map((point) => dot(point.cores, point[key], point.extrapolated ? 'var(--surface)' : 'var(--compute)', {
        stroke: 'var(--compute)',
        tip: () => [format.plural(point.cores, 'core') + (point.extrapolated ? ', extrapolated' : ''),
          prof.amount(point.seconds), `speedup ${format.fixed(point.speedup)}`,
          `efficiency ${format.percent(point.efficiency)}`],
      })),
    ]),
    prof.legend([{ color: 'var(--compute)', label: measured.length < points.length ? 'Measured; dashed where extrapolated' : 'Measured' },
      { color: 'var(--other)', label: 'Ideal' }]),
  ];
}

function drawScaling({ [prof.measure()]: scaling }, scopeText) {
  const { points, model } = scaling;
  // By inclusive amounts the limit would be the main program, and by means the others' waiting.
  const found = prof.data.series.figures[prof.WHOLE_RUN.indexOf('slowest')][prof.metric()].exclusive.scaling?.limiter;
  const limiter = found && prof.withRoutine(found);
  const modelLabel = `${prof.data.metrics[prof.metric()].is_time ? 'Seconds' : prof.metricName()} on p cores`;
  const ideal = (point) => point.cores / points[0].cores;
  const speedups = [...points.map((point) => point.speedup), ...points.map(ideal)];
  const [min, max] = [Math.min(...speedups), Math.max(...speedups)];
  const step = Math.ceil(Math.log2(max / min) / 7);
  const ticks = [];
  for (let power = Math.ceil(Math.log2(min)); 2 ** power <= max; power += step) ticks.push(2 ** power);
  const last = points.findLast((point) => !point.extrapolated);
  const measured = points.filter((point) => !point.extrapolated);
  return [
    prof.tiles([
      [`Speedup on ${format.plural(last.cores, 'core')}`, `${format.fixed(last.speedup)}×`,
        `${scaling.scaling} scaling, against ${format.plural(points[0].cores, 'core')}`],
      ['Efficiency', format.percent(last.efficiency)],
      model && [modelLabel, formula(model), `within ${format.percent(model.error)}`],
    ]),
    limiter && el('p.note', null, 'The limit to scaling is ', columns.foreignRoutine.cell(limiter),
      `. On ${format.plural(points.at(-1).cores, 'core')} it `,
      `${points.at(-1).extrapolated ? 'would take' : 'takes'} ${prof.amount(limiter.excess_seconds)} more than with perfect scaling.`),
    el('div.pair', null,
      prof.card('Speedup', null, curve(scaling, 'speedup',
        { min, max, ticks, isLog: true, format: (value) => `${format.number(value)}×`, label: 'Speedup' }, ideal)),
      prof.card('Efficiency', null, curve(scaling, 'efficiency', {
        max: Math.max(1.05, ...points.map((point) => point.efficiency)),
        format: (value) => `${Math.round(100 * value)}%`, label: 'Efficiency',
      }, () => 1))),
    prof.card('Routines', prof.sentence(`${prof.measure()} ${prof.metricName()}`, scopeText), prof.table({
      id: 'scaling', rows: scaling.routines.map(prof.withRoutine), leftOut: scaling.left_out, limit: 20,
      columns: [columns.foreignRoutine,
        ...measured.map(({ cores }, i) => ({
          key: `at-${i}`, label: format.plural(cores, 'core'), value: (row) => row.seconds[i], format: prof.amount,
          mark: (row) => prof.mark(row.flags, prof.measure()),
        })),
        { key: 'model', label: modelLabel, value: (row) => formula(row.model) },
        {
          key: 'excess_seconds', label: 'Excess', format: prof.amount, bar: true,
          mark: () => (last === points.at(-1) ? '' : '≈ '),
          help: `What perfect scaling would not take, on ${format.plural(points.at(-1).cores, 'core')}.`,
        }],
    })),
  ];
}

const runName = (run) => `${format.plural(run.cores, 'core')} · ${prof.runName(run.path)}`;

function breakdown(runs, { rows, totals }, scopeText) {
  const { amount } = prof;
  const routines = rows.map(prof.withRoutine);
  const named = routines.filter((row, i) => i < COLORS.length - 1 || (row.region !== null && row.region === prof.selected()))
    .slice(0, COLORS.length);
  const modes = { amount: 'Amounts', share: 'Shares' };
  const isShare = prof.option('stacks', Object.keys(modes)) === 'share';
  const colorOf = (i) => `var(--${COLORS[i]})`;
  const bar = (run, i) => {
    const part = (name, value, color) =>
      ({ value, color, label: [name, `${amount(value)}, ${format.percent(value / totals[i])}`] });
    const parts = named.map((row, k) => part(row.name, row.amounts[i], colorOf(k)));
    parts.push(part('All others', totals[i] - prof.sum(parts.map(({ value }) => value)), 'var(--other)'));
    return [el('span', { tip: () => [run.path] }, runName(run)),
      prof.stack(parts, isShare ? totals[i] : prof.largest(totals)),
      el('span.figure', null, (run.whole ? '' : '≥ ') + amount(totals[i]))];
  };
  const key = (row, i) => {
    const name = row.region === null ? el('span.routine', null, prof.swatch(''), format.short(row.name)) : prof.routine(row.region);
    name.firstChild.style.background = colorOf(i);
    return el('span', null, name);
  };
  return prof.card('What each run is made of',
    `${prof.sentence(`Exclusive ${prof.metricName()}`, scopeText)} Waiting that uneven work explains counts as that work.` + (prof.measure() === 'inclusive' ? ' Inclusive amounts overlap, so they do not stack.' : ''),
    el('div.options', null, prof.choice('stacks', 'Bars', modes)),
    el('div.breakdown', null, runs.map(bar)),
    el('div.legend', null, named.map(key), el('span', null, prof.swatch('var(--other)'), 'All others')));
}

function scatter(runs, totals, row) {
  const { amount } = prof;
  return prof.card(`${format.short(row.name)} against the total`, `Each point is a run. The correlation is ${format.fixed(row.correlation)}.`,
    prof.chart({
      title: 'Correlation', height: 300,
      x: { max: 1.08 * prof.largest(totals), format: amount, label: 'The run’s total' },
      y: { max: 1.08 * prof.largest(row.amounts), format: amount, label: 'The routine' },
    }, ({ dot }) => runs.map((run, i) =>
      dot(totals[i], row.amounts[i], 'var(--compute)', { tip: () => [runName(run), `${amount(row.amounts[i])} of ${amount(totals[i])}`] }))));
}

function drawBreakdown({ exclusive, [prof.measure()]: parts }, scopeText) {
  const { runs } = prof.data.series;
  const routines = parts.rows.map(prof.withRoutine);
  const chosen = routines.find((row) => row.region !== null && row.region === prof.selected()) ?? routines[0];
  return [
    breakdown(runs, exclusive, scopeText),
    runs.length < 3 || !chosen ? el('p.footnote', null, 'Correlations need three or more runs.') : el('div.pair', null,
      prof.card('Correlations', `Near 1, a routine’s ${prof.measure()} amount rises and falls with the total.`, prof.table({
        id: 'correlations', rows: routines, leftOut: parts.left_out, limit: 12,
        columns: [columns.foreignRoutine,
          {
            key: 'largest', label: 'Most', value: (row) => prof.largest(row.amounts), format: prof.amount,
            mark: (row) => prof.mark(row.flags, prof.measure()),
          },
          {
            key: 'correlation', label: 'Correlation', format: format.signed(format.fixed), bar: true,
            color: (row) => (row.correlation < 0 ? 'var(--other)' : 'var(--compute)'),
          }],
      })),
      scatter(runs, parts.totals, chosen)),
  ];
}

const controls = ['metric', 'scope', 'measure', 'search'];

prof.views.push({
  id: 'scaling', title: 'Scaling', group: 'Runs', order: 20, scopes: ['slowest', 'mean'], controls,
  has: (data) => Boolean(data.series?.figures[0].some((both) => both?.exclusive.scaling)),
  render: () => prof.acrossRuns('scaling', drawScaling),
}, {
  id: 'breakdown', title: 'Breakdown', group: 'Runs', order: 30, scopes: prof.WHOLE_RUN, controls,
  has: (data) => Boolean(data.series), render: () => prof.acrossRuns('parts', drawBreakdown),
});
