// Kernels, copies and the calls behind them. Device time is apart from the host's.
const { el, format, columns } = prof;

const seconds = (key, label, bar) => ({ key, label, bar, format: format.seconds, color: () => 'var(--gpu)' });
const count = (key, label) => ({ key, label, format: format.count });
const share = (key, label) => ({ key, label, format: format.percent });
const bytes = { key: 'bytes', label: 'Bytes', format: format.bytes, value: (row) => row.bytes || null };
const name = { ...columns.foreignRoutine, label: 'Name' };
const sides = (key, label) => ({ key, label, value: (row) => row[key]?.join('×').replace(/(×1)+$/, '') ?? '' });
const isKernel = (row) => row.type === 'kernel';

const card = (id, title, caption, rows, sort, shown) =>
  rows.length > 0 && prof.card(title, caption, prof.table({ id, rows, sort, columns: shown, limit: 25 }));

function inScope(use, { mean: part }) {
  const row = (each) => ({
    ...each, region: prof.named(each.name)[0] ?? null,
    ...Object.fromEntries(['seconds', 'count', 'calls', 'bytes'].filter((key) => each[key]).map((key) => [key, part(each[key])])),
  });
  return { ...use, work: use.work.map(row), paths: use.paths.map(row), calls: use.calls.map(row) };
}

function render({ gpu: uses }) {
  const scope = prof.processScope(uses[0].processes);
  if (!uses[scope.slot]) return prof.empty(`No GPU was used on ${scope.text}.`);
  const gpu = inScope(uses[scope.slot], scope);
  const kernels = gpu.work.filter(isKernel);
  const measured = kernels.filter((row) => row.achieved_occupancy !== null);
  return [
    gpu.cautions.map((text) => el('p.note', null, text)),
    gpu.cut_at && el('p.note', null, `Each table has its first ${gpu.cut_at} rows; prof export --format gpu-json has all.`),
    card('devices', 'Devices', 'For each process. Overlapping work counts once.', gpu.devices, 'busy',
      [{ key: 'name', label: 'Name', class: 'path' }, count('rank', 'Rank'), count('device', 'Device'), seconds('busy', 'Busy', true),
        { ...share('used', 'Of the run'), value: (row) => row.busy && row.busy / row.wall }, seconds('in_kernels', 'In kernels'),
        { key: 'peak_memory', label: 'Peak memory', format: format.bytes }]),
    card('kernels', 'Kernels', `${prof.sentence('On all streams', scope.text)} The shape is that of the longest launch.`,
      kernels, 'seconds',
      [name, seconds('seconds', 'Time', true), count('count', 'Launches'), seconds('mean', 'Mean'),
        sides('grid', 'Grid'), sides('block', 'Block'), count('registers', 'Registers'),
        { key: 'shared', label: 'Shared', format: format.bytes, value: (row) => (row.grid ? row.static_shared + row.dynamic_shared : null) },
        { ...share('occupancy', 'Occupancy'), help: 'The share of a multiprocessor’s warps that the shape allows.' },
        { key: 'occupancy_limit', label: 'Limited by', value: (row) => row.occupancy_limit ?? '' }]),
    card('counters', 'Hardware metrics', 'Of each kernel’s first launch, as shares of the peak.', measured,
      'compute_throughput', [name, share('achieved_occupancy', 'Achieved occupancy'),
        share('compute_throughput', 'Compute'), share('memory_throughput', 'Memory')]),
    card('copies', 'Copies, memsets and allocations', prof.sentence('On all streams', scope.text), gpu.work.filter((row) => !isKernel(row)), 'seconds',
      [name, seconds('seconds', 'Time', true), count('count', 'Count'), bytes,
        { key: 'bandwidth', label: 'Rate', format: format.rate }]),
    card('launches', 'By call path', prof.sentence('The host’s path that asked for the work', scope.text), gpu.paths, 'seconds',
      [columns.path, name, count('device', 'Device'), count('stream', 'Stream'), seconds('seconds', 'Time', true),
        count('count', 'Count'), bytes]),
    card('cuda', 'Calls and constructs', prof.sentence('Host time of all threads', scope.text), gpu.calls, 'seconds',
      [name, seconds('seconds', 'Time', true), count('calls', 'Calls')]),
  ];
}

prof.views.push({
  id: 'gpu', title: 'GPU', group: 'Resources', order: 5,
  has: (data) => Boolean(data.gpu), isByProcess: true, scopes: ['sum', 'mean'],
  controls: ['scope', 'search'], fixed: { metric: 'Device time', measure: 'Exclusive' }, render,
});
