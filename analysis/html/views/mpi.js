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
  return prof.card('Communication matrix', 'Point-to-point and one-sided traffic, summed over the run. Each row is a sender.',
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

function ranksCard({ tables, figures }, matrix, chosen) {
  const [rank, time, waiting, bytes, messages] = ['rank', 'time', 'waiting', 'sent', 'messages'].map((key) => tables.ranks.rows.map((row) => row[key]));
  const knowsWaiting = Boolean(figures.waiting);
  const mark = figures.waiting?.detail ? '≈ ' : '';
  const step = Math.ceil(rank.length / MOST_BARS);
  const tops = [];
  rank.forEach((_, i) => {
    const top = tops[Math.floor(i / step)];
    if (top === undefined || rank[i] === chosen || (rank[top] !== chosen && time[i] > time[top])) tops[Math.floor(i / step)] = i;
  });
  return prof.card('MPI time by rank',
    `Wall time, without MPI_Init, MPI_Finalize and MPI-IO.${step > 1 ? ` Each bar is the largest of ${step}.` : ''}`,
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

// The matrix shows a pattern; this names the pairs, however many ranks there are.
function pairsCard({ pairs: { from, to, messages, bytes }, pair_count: count }, chosen) {
  const rows = from.map((sender, i) => ({ sender, receiver: to[i], messages: messages[i], bytes: bytes[i], each: bytes[i] / messages[i] }))
    .filter((row) => chosen === null || row.sender === chosen || row.receiver === chosen);
  return rows.length > 0 && prof.card('Pairs of ranks', 'Point-to-point and one-sided traffic, summed over the run.', prof.table({
    id: 'pairs', rows, sort: 'bytes', limit: 10, leftOut: count - from.length,
    columns: [columns.figure('sender', 'From', String), columns.figure('receiver', 'To', String), columns.figure('bytes', 'Bytes', format.bytes, true),
      columns.figure('messages', 'Messages', format.count), columns.figure('each', 'Mean size', format.bytes)],
  }));
}

function render({ matrix, run, metrics }) {
  const all = prof.result('mpi', 0);
  const scope = prof.processScope(all.tables.ranks.rows.length);
  const own = prof.result('mpi');
  const other = prof.measure() === 'exclusive' ? 'inclusive' : 'exclusive';
  return [
    own ? prof.figureTiles(own, scope) : el('p.note', null, `There are no MPI calls on ${scope.text}.`),
    el('div.pair', null, matrix && matrixCard(matrix, run.ranks, scope.rank), metrics[0].is_time && ranksCard(all, matrix, scope.rank)),
    el('div.pair', null, matrix && pairsCard(matrix, scope.rank), own && prof.tableCard(own, 'sizes', { scope, lead: 'messages', isOrdered: true })),
    own && [prof.tableCard(own, 'calls', { scope, hide: [other, 'class', 'rate'], lead: prof.measure() }),
      prof.tableCard(own, 'lines', { scope, limit: 10 }),
      prof.tableCard(own, 'waits', { scope, hide: scope.rank === null ? [] : ['latest'] })],
  ];
}

prof.views.push({
  id: 'mpi', title: 'MPI', group: 'Parallel', order: 40, has: (data) => Boolean(data.mpi),
  isByProcess: true, controls: ['metric', 'scope', 'measure', 'search'], render,
});
