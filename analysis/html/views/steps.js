// The time steps: their trend, the slowest, and the routines of one of those.
const { el, format } = prof;

const LOG_SCALE_RATIO = 8;
const SPIKE_RATIO = 2;

function trendCard({ tables: { trend, slowest }, figures }, chosen) {
  const middle = ({ first, last }) => (first + last) / 2;
  const [least, most] = [Math.min(...trend.rows.map(({ usual }) => usual)), prof.largest(trend.rows.map(({ longest }) => longest))];
  const isLog = least > 0 && most > LOG_SCALE_RATIO * figures.usual.value;
  const isBinned = trend.rows.some(({ first, last }) => last > first);
  const parts = [
    { color: 'var(--compute)', label: 'a usual step' },
    isBinned && { color: 'var(--other)', label: 'the longest of each range' },
    { color: 'var(--mpi)', label: 'the slowest steps' },
  ].filter(Boolean);
  const spanTip = (span) => () => [
    span.last > span.first ? `Steps ${format.count(span.first)}–${format.count(span.last)}` : `Step ${format.count(span.first)}`,
    `${format.seconds(span.usual)} usually, ${format.seconds(span.longest)} at most`,
  ];
  const stepTip = ({ step, seconds, name }) => () => [`Step ${format.count(step)}`, format.seconds(seconds), name].filter(Boolean);
  return prof.card('The time of a step', isLog ? 'The scale is logarithmic.' : '',
    prof.chart({
      title: 'Steps',
      x: { min: 0, max: figures.steps.value, isWhole: true, format: format.count, label: 'Step' },
      y: { min: isLog ? 10 ** Math.floor(Math.log10(least)) : 0, max: (isLog ? 1.5 : 1.08) * most, isLog, format: format.seconds, label: 'Wall time' },
    }, ({ line, dot }) => [
      isBinned && line(trend.rows.map((span) => [middle(span), span.longest]), 'var(--other)', true),
      line(trend.rows.map((span) => [middle(span), span.usual]), 'var(--compute)'),
      trend.rows.map((span) => dot(middle(span), span.usual, 'transparent', { r: 3.5, tip: spanTip(span) })),
      slowest.rows.map((row) => dot(row.step, row.seconds, 'var(--mpi)', {
        r: row === chosen ? 6.5 : row.ratio > SPIKE_RATIO ? 4.5 : 3, tip: stepTip(row), onclick: () => prof.set({ step: row.step }),
      })),
    ]),
    prof.legend(parts));
}

function slowestCard({ tables: { slowest } }, chosen) {
  const number = (row) => el('button.routine', {
    'aria-pressed': String(row.step === chosen.step), 'data-key': `step-${row.step}`, onclick: () => prof.set({ step: row.step }),
  }, el('span', null, `Step ${format.count(row.step)}`));
  return prof.card(slowest.title, 'Choose one to see its routines.', prof.table({
    id: 'slowest', rows: slowest.rows, sort: 'seconds',
    columns: [
      { key: 'step', label: 'Step', class: 'text', cell: number },
      { key: 'name', label: 'Most of the extra time is in', class: 'path' },
      slowest.rows.some(({ rank }) => rank !== null) && { key: 'rank', label: 'Rank', format: format.count },
      { key: 'ratio', label: 'Over usual', format: format.fixed },
      { key: 'seconds', label: 'Time', bar: true, format: format.seconds },
    ].filter(Boolean),
  }));
}

function render() {
  const own = prof.result('steps');
  if (!own) return prof.empty(`No time-step loop was found on ${prof.scope().text}.`);
  const { slowest, routines } = own.tables;
  const chosen = slowest.rows.find(({ step }) => String(step) === String(prof.get('step'))) ?? slowest.rows[0];
  const ofChosen = chosen && {
    ...routines, title: `Routines of step ${format.count(chosen.step)}`, rows: routines.rows.filter(({ step }) => step === chosen.step),
  };
  return [
    el('p.note', null, prof.sentence(own.lead.replace(/\.$/, ''), prof.scope().slot > 0 && prof.scope().text)),
    prof.figureTiles(own), trendCard(own, chosen), chosen && slowestCard(own, chosen),
    prof.tableCard({ tables: { routines: ofChosen } }, 'routines', { hide: ['step'], lead: 'seconds' }),
    prof.tableCard(own, 'drift', { lead: 'late' }),
  ];
}

prof.addResultView({ id: 'steps', title: 'Steps', group: 'Over time', order: 25, render });
