// MPI: who sends to whom, the sizes of messages, and who waits.
const { el, format, columns } = prof;

const MOST_BARS = 256;

function matrixCard({ group, from, to, ...figures }, ranks) {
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
      rowLabel: label, labelWidth: 44, columnLabel: label, columnTitle: 'Receiver',
    }));
}

function ranksCard({ ranks, knows_waiting: knowsWaiting }, mark) {
  const step = Math.ceil(ranks.length / MOST_BARS);
  const inside = (rank) => rank.time - rank.start_and_end;
  const tops = Array.from({ length: Math.ceil(ranks.length / step) }, (_, i) =>
    ranks.slice(i * step, (i + 1) * step).reduce((a, b) => (inside(b) > inside(a) ? b : a)));
  return prof.card('MPI time by rank',
    `Without MPI_Init and MPI_Finalize.${step > 1 ? ` Each bar is the largest of ${step}.` : ''}`,
    prof.chart({
      title: 'MPI time by rank', height: 420,
      x: { min: ranks[0].rank - 0.5, max: ranks.at(-1).rank + 0.5, isWhole: true, format: String, label: 'Rank' },
      y: { max: 1.05 * prof.largest(tops.map(inside)), format: format.seconds, label: 'Time in MPI' },
    }, ({ bar }) => tops.map((rank, i) => {
      const left = ranks[i * step].rank - 0.5;
      const tip = () => [`Rank ${rank.rank}`, `${format.seconds(inside(rank))} in MPI`,
        knowsWaiting && `${mark}${format.seconds(rank.waiting)} of it waiting in collectives`,
        `sent ${format.bytes(rank.bytes)} in ${format.plural(rank.messages, 'message')}`];
      return [bar(left, left + step, inside(rank), 'var(--mpi)', { tip }),
        bar(left, left + step, rank.waiting, 'var(--violet)', { tip })];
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
  return [
    size('sum', 'Bytes'), size('min', 'Min size'), size('mean', 'Mean size'), size('max', 'Max size'),
    { ...size('mean', 'Sizes'), key: 'sizes', cell: range, help: 'From the least to the most, on a log scale.' },
  ];
}

function render({ mpi, run }) {
  const { total } = mpi;
  const mark = mpi.waiting_is_measured ? '' : '≈ ';
  const time = { key: 'time', label: 'Time', format: format.seconds };
  const inside = total.time - total.start_and_end;
  return [
    prof.tiles([
      ['Time in MPI', format.percent(inside / total.wall), `${format.seconds(inside / mpi.ranks.length)} a rank`],
      mpi.knows_waiting && ['Waiting in collectives', mark + format.percent(total.waiting / total.wall),
        `${format.seconds(total.waiting / mpi.ranks.length)} a rank`],
      ['Messages sent', format.count(total.messages), 'point-to-point'],
      ['Bytes sent', format.bytes(total.bytes), total.messages && `${format.bytes(total.bytes / total.messages)} a message`],
    ]),
    el('div.pair', null, mpi.matrix && matrixCard(mpi.matrix, run.ranks), ranksCard(mpi, mark)),
    prof.card('Routines and message sizes', 'Summed over the ranks.', prof.table({
      id: 'mpi', rows: mpi.routines, sort: 'time',
      columns: [columns.routine(), { key: 'class', label: 'Class' }, { ...time, bar: true }, columns.calls,
        ...sizeColumns(mpi.routines)],
    })),
    mpi.waits.length > 0 && prof.card('Waiting in collectives',
      `Summed over the ranks.${mark && ' ≈ Estimated from the fastest calls.'}`, prof.table({
        id: 'waits', rows: mpi.waits, sort: 'waiting',
        columns: [columns.routine('region', 'Collective'), columns.routine('caller', 'Called from'),
          { key: 'waiting', label: 'Waiting', format: format.seconds, bar: true, mark: () => mark },
          time, columns.calls,
          { key: 'latest', label: 'Waited for', value: (row) => (row.latest === null ? null : `rank ${row.latest}`) }],
      })),
  ];
}

prof.views.push({
  id: 'mpi', title: 'MPI', group: 'Parallel', order: 40, has: (data) => Boolean(data.mpi),
  controls: ['search'], render,
});
