// Kernels, copies and CUDA calls. Device time is apart from the host's.
const { format, columns } = prof;

const seconds = (key, label, bar) => ({ key, label, bar, format: format.seconds, color: () => 'var(--gpu)' });
const count = (key, label) => ({ key, label, format: format.count });
const share = (key, label) => ({ key, label, format: format.percent });
const bytes = { key: 'bytes', label: 'Bytes', format: format.bytes, value: (row) => row.bytes || null };
const name = { key: 'name', label: 'Name', class: 'path' };
const sides = (key, label) => ({ key, label, value: (row) => row[key]?.join('×').replace(/(×1)+$/, '') ?? '' });
const isKernel = (row) => row.type === 'kernel';

const card = (id, title, caption, rows, sort, shown) =>
  rows.length > 0 && prof.card(title, caption, prof.table({ id, rows, sort, columns: shown, limit: 25 }));

function render({ gpu }) {
  const kernels = gpu.work.filter(isKernel);
  const measured = kernels.filter((row) => row.achieved_occupancy !== null);
  return [
    card('devices', 'Devices', 'For each process. Overlapping work counts once.', gpu.devices, 'busy',
      [name, count('rank', 'Rank'), count('device', 'Device'), seconds('busy', 'Busy', true),
        { ...share('used', 'Of the run'), value: (row) => row.busy / row.wall }, seconds('in_kernels', 'In kernels'),
        { key: 'peak_memory', label: 'Peak memory', format: format.bytes }]),
    card('kernels', 'Kernels', 'Summed over streams and processes. The shape is that of the longest launch.',
      kernels, 'seconds',
      [name, seconds('seconds', 'Time', true), count('count', 'Launches'), seconds('mean', 'Mean'),
        sides('grid', 'Grid'), sides('block', 'Block'), count('registers', 'Registers'),
        { key: 'shared', label: 'Shared', format: format.bytes, value: (row) => row.static_shared + row.dynamic_shared },
        { ...share('occupancy', 'Occupancy'), help: 'The share of a multiprocessor’s warps that the shape allows.' },
        { key: 'occupancy_limit', label: 'Limited by', value: (row) => row.occupancy_limit ?? '' }]),
    card('counters', 'Hardware metrics', 'Of each kernel’s first launch, as shares of the peak.', measured,
      'compute_throughput', [name, share('achieved_occupancy', 'Achieved occupancy'),
        share('compute_throughput', 'Compute'), share('memory_throughput', 'Memory')]),
    card('copies', 'Copies, memsets and allocations', null, gpu.work.filter((row) => !isKernel(row)), 'seconds',
      [name, seconds('seconds', 'Time', true), count('count', 'Count'), bytes,
        { key: 'bandwidth', label: 'Rate', format: format.rate }]),
    card('launches', 'By call path', 'The host’s path that asked for the work.', gpu.paths, 'seconds',
      [columns.path, name, count('device', 'Device'), count('stream', 'Stream'), seconds('seconds', 'Time', true),
        count('count', 'Count'), bytes]),
    card('cuda', 'CUDA calls', 'Host time, summed over the threads.', gpu.calls, 'seconds',
      [name, seconds('seconds', 'Time', true), count('calls', 'Calls')]),
  ];
}

prof.views.push({
  id: 'gpu', title: 'GPU', group: 'Resources', order: 5,
  has: (data) => Boolean(data.gpu), controls: ['search'], render,
});
