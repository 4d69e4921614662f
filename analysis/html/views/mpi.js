// MPI: who sends to whom, the sizes of messages, and who waits.
const { el, format, columns } = prof;

const MOST_BARS = 256;

function matrixCard({ group, from, to, ...figures }, ranks, chosen) {
  const kinds = { bytes: 'Bytes', messages: 'Messages' };
  const kind = prof.option('traffic', Object.keys(kinds));
  const side = Math.ceil(ranks / group);
  const cells = new Map(from.map((sender, i) => [sender * side + to[i], i]));
  const most = prof.largest(figures[kind]);
  const text = kind === 'bytes' ? format.bytes : format.count;
  const name = (block) =>
    group > 1 ? `ranks ${block * group}–${Math.min(ranks, (block + 1) * group) - 1}` : `rank ${block}`;
  const label = (block) => String(block * group);
  return prof.card('Communication matrix', 'Point-to-point and one-sided traffic. Each row is a sender.',
    el('div.options', null, prof.choice('traffic', 'Traffic', kinds), prof.heatLegend(text(0), text(most))),
    prof.grid({
      title: 'Communication matrix', rows: side, columns: side, side: side > 64 ? 512 : 400,
      heat(row, column) {
        const i = cells.get(row * side + column);
        // A little traffic must not look like none.
        return i === undefined ? 0 : Math.max(0.08, figures[kind][i] / most);
      },
      describe(row, column) {
        const i = cells.get(row * side + column);
        const [bytes, messages] = [figures.bytes[i], figures.messages[i]];
        return [`From ${name(row)} to ${name(column)}`,
          messages ? `${format.bytes(bytes)} in ${format.plural(messages, 'message')}` : 'No messages',
          messages && `${format.bytes(bytes / messages)} each`];
      },
      marks: chosen === null ? [] : [[Math.floor(chosen / group), null], [null, Math.floor(chosen / group)]],
      rowLabel: label, labelWidth: 44, columnLabel: label, columnTitle: 'Receiver',
    }));
}

function ranksCard({ matrix, ranks: { rank, time, waiting, bytes, messages }, knows_waiting: knowsWaiting }, mark, chosen) {
  const step = Math.ceil(rank.length / MOST_BARS);
  const tops = [];
  rank.forEach((_, i) => {
    const top = tops[Math.floor(i / step)];
    if (top === undefined || rank[i] === chosen || (rank[top] !== chosen && time[i] > time[top])) tops[Math.floor(i / step)] = i;
  });
  return prof.card('MPI time by rank',
    `Wall time, without MPI_Init and MPI_Finalize.${step > 1 ? ` Each bar is the largest of ${step}.` : ''}`,
    prof.chart({
      title: 'MPI time by rank', height: matrix ? 420 : 240,
      x: { min: rank[0] - 0.5, max: rank.at(-1) + 0.5, isWhole: true, format: String, label: 'Rank' },
      y: { max: 1.05 * prof.largest(time), format: format.seconds, label: 'Time in MPI' },
    }, ({ bar }) => tops.map((top, i) => {
      const left = rank[i * step] - 0.5;
      const { detailed, rank: rankOf } = prof.data.threads;
      const thread = detailed.find((index) => rankOf[index] === rank[top]);
      const properties = {
        opacity: chosen !== null && rank[top] !== chosen ? 0.35 : null,
        onclick: () => thread !== undefined && prof.set({ scope: rank[top] === chosen ? null : thread }),
        tip: () => [`Rank ${rank[top]}`, `${format.seconds(time[top])} in MPI`,
          knowsWaiting && `${mark}${format.seconds(waiting[top])} of it waiting in collectives`,
          `sent ${format.bytes(bytes[top])} in ${format.plural(messages[top], 'message')}`],
      };
      return prof.svg('g', properties,
        bar(left, left + step, time[top], 'var(--mpi)'), bar(left, left + step, waiting[top], 'var(--violet)'));
    })),
    knowsWaiting && prof.legend([{ color: 'var(--violet)', label: `${mark}Waiting in collectives` },
      { color: 'var(--mpi)', label: 'The rest of MPI' }]));
}

function sizeColumns(routines) {
  const most = prof.largest(routines.map((routine) => routine.sizes?.max));
  const at = (size) => (100 * Math.log1p(size)) / (Math.log1p(most) || 1);
  const size = (key, label) => ({ key, label, value: (row) => row.sizes?.[key], format: format.bytes });
  const range = ({ sizes }) => sizes && el('span.range', null,
    el('i', { style: { left: `${at(sizes.min)}%`, width: `${at(sizes.max) - at(sizes.min)}%` } }),
    el('b', { style: { left: `${at(sizes.mean)}%` } }));
  return !most ? [] : [
    size('sum', 'Bytes'), size('min', 'Min size'), size('mean', 'Mean size'), size('max', 'Max size'),
    { ...size('mean', 'Sizes'), key: 'sizes', cell: range, help: 'From the least to the most, on a log scale.' },
  ];
}

function tiles({ total, knows_waiting: knowsWaiting }, { share, text }, mark, hasTimes) {
  const detail = (...parts) => parts.filter(Boolean).join(', ');
  return prof.tiles([
    hasTimes && ['Wall time in MPI', format.percent(total.time / total.wall), detail(format.seconds(share(total.time)), text)],
    knowsWaiting && ['Waiting in collectives', mark + format.percent(total.waiting / total.wall),
      detail(format.seconds(share(total.waiting)), text)],
    ['Messages sent', format.count(share(total.messages)), 'point-to-point'],
    ['Bytes sent', format.bytes(share(total.bytes)), total.messages > 0 && `${format.bytes(total.bytes / total.messages)} a message`],
  ]);
}

function routinesCard({ routines }, { share, text }) {
  const rows = routines.map((row) => ({
    ...row, calls: share(row.calls),
    [prof.measure()]: share(row[prof.measure()][prof.metric()]),
    sizes: row.sizes && { ...row.sizes, sum: share(row.sizes.sum) },
  }));
  return prof.card('Routines and message sizes', prof.sentence(prof.metricName(), text), prof.table({
    id: 'mpi', rows, sort: prof.measure(),
    columns: [columns.routine(), { key: 'class', label: 'Class' }, columns.amount(prof.measure()), columns.calls,
      ...sizeColumns(rows)],
  }));
}

function waitsCard({ waits }, { share, text, rank }, mark) {
  const rows = waits.rows.map((row) =>
    ({ ...row, from: row.caller, waiting: share(row.waiting), time: share(row.time), calls: share(row.calls) }));
  return rows.length > 0 && prof.card('Waiting in collectives',
    `${prof.sentence('Wall time', text)}${mark && ' ≈ Estimated from the fastest calls.'}`, prof.table({
      id: 'waits', rows, sort: 'waiting', leftOut: waits.left_out,
      columns: [columns.routine('region', 'Collective'), columns.routine('caller', 'Called from'),
        { ...columns.figure('waiting', 'Waiting', format.seconds, true), mark: () => mark },
        columns.figure('time', 'Time', format.seconds), columns.calls,
        ...(rank === null
          ? [{ key: 'latest', label: 'Waited for', value: (row) => (row.latest === null ? null : `rank ${row.latest}`) }] : [])],
    }));
}

function render({ mpi, run, metrics }) {
  const [all] = mpi;
  const scope = prof.processScope(all.ranks.rank.length);
  const own = mpi[scope.slot];
  const mark = all.waiting_is_measured ? '' : '≈ ';
  const hasTimes = metrics[0].is_time;
  return [
    own ? tiles(own, scope, mark, hasTimes) : el('p.note', null, `There are no MPI calls on ${scope.text}.`),
    el('div.pair', null, all.matrix && matrixCard(all.matrix, run.ranks, scope.rank),
      hasTimes && ranksCard(all, mark, scope.rank)),
    own && [routinesCard(own, scope), waitsCard(own, scope, mark)],
  ];
}

prof.views.push({
  id: 'mpi', title: 'MPI', group: 'Parallel', order: 40, has: (data) => Boolean(data.mpi),
  isByProcess: true, controls: ['metric', 'scope', 'measure', 'search'], render,
});
