// Kernels, copies and the calls behind them. Device time is apart from the host's.
const { el, svg, format, columns } = prof;

const seconds = (key, label, bar) => ({ key, label, bar, format: format.seconds, color: () => 'var(--gpu)' });
const count = (key, label) => ({ key, label, format: format.count });
const share = (key, label) => ({ key, label, format: format.percent });
const bytes = { key: 'bytes', label: 'Bytes', format: format.bytes, value: (row) => row.bytes || null };
const name = { ...columns.foreignRoutine, label: 'Name' };
const sides = (key, label) => ({ key, label, value: (row) => row[key]?.join('×').replace(/(×1)+$/, '') ?? '' });
const isKernel = (row) => row.type === 'kernel';

const card = (id, title, caption, rows, sort, shown) =>
  rows.length > 0 && prof.card(title, caption, prof.table({ id, rows, sort, columns: shown, limit: 25 }));

const short = (value) => (value === null ? '–' : String(Number(value.toPrecision(3))));
const ofLaunch = (key, label, shown, value) => ({ key, label, format: shown, value: (row) => value(row.first_launch) });
const levelColumns = ['L1', 'L2', 'DRAM'].flatMap((level, i) => [
  ofLaunch(`${level}-bytes`, level, format.bytes, ({ levels }) => levels[i].bytes),
  ofLaunch(`${level}-throughput`, `${level} of peak`, format.percent, ({ levels }) => levels[i].throughput),
  ...(level === 'DRAM' ? [] : [ofLaunch(`${level}-hits`, `${level} hits`, format.percent, ({ levels }) => levels[i].hit_rate)]),
]);

// The roofs are those of the device that the longest of these kernels ran on.
function roofline(kernels) {
  const launches = kernels.map((kernel) => ({ ...kernel.first_launch, name: kernel.name }));
  const bandwidth = launches[0].peak_bytes_per_second / 1e9;
  const peaks = launches[0].precisions.filter((_, i) => launches.some(({ precisions }) => precisions[i].operations > 0))
    .map((precision) => [precision.name, precision.peak_flops_per_second / 1e9]);
  const top = prof.largest(peaks.map(([, rate]) => rate));
  const min = Math.min(0.1, ...launches.map(({ intensity }) => intensity / 1.5));
  const max = Math.max(4 * top / bandwidth, ...launches.map(({ intensity }) => 2 * intensity));
  const lowest = Math.min(min * bandwidth, ...launches.map((launch) => launch.flops_per_second / 1.5e9));
  return prof.chart({
    title: 'Roofline', height: 360,
    x: { min, max, isLog: true, format: short, label: 'Operations per byte of DRAM' },
    y: { min: lowest, max: 1.8 * top, isLog: true, format: short, label: 'GFLOP/s' },
  }, ({ x, y, line, dot }) => [
    line([[min, min * bandwidth], [top / bandwidth, top]], 'var(--other)'),
    peaks.map(([precision, rate]) => [
      line([[Math.max(min, rate / bandwidth), rate], [max, rate]], 'var(--other)', rate !== top),
      svg('text', { x: x(max), y: y(rate) - 5, 'text-anchor': 'end' }, `${precision} precision ${short(rate)} GFLOP/s`),
    ]),
    launches.map((launch) => dot(launch.intensity, launch.flops_per_second / 1e9, 'var(--gpu)', {
      tip: () => [launch.name, `${short(launch.flops_per_second / 1e9)} GFLOP/s, ${format.percent(launch.flops_per_second / launch.roof_flops_per_second)} of its roof`,
        `${short(launch.intensity)} operations per byte`],
    })),
    launches.slice(0, 5).map((launch) =>
      svg('text', { x: x(launch.intensity) + 9, y: y(launch.flops_per_second / 1e9) + 14 }, format.fitted(launch.name, 28))),
  ]);
}

function metricCards(kernels) {
  const placed = kernels.filter(({ first_launch: launch }) => launch.roof_flops_per_second > 0 && launch.intensity > 0 && launch.flops_per_second > 0);
  return [
    card('limits', 'What limits each kernel', 'By the hardware metrics of its first launch.', kernels, 'seconds',
      [name, seconds('seconds', 'Time'), { ...ofLaunch('limit', 'Limit', undefined, ({ limit }) => limit), class: 'path' },
        { ...ofLaunch('stalls', 'Warps wait for', undefined,
          ({ stalls }) => stalls.map((stall) => `${stall.reason} (${format.percent(stall.share)})`).join(', ')), class: 'path' }]),
    placed.length > 0 && prof.card('Roofline', `DRAM moves at most ${format.rate(placed[0].first_launch.peak_bytes_per_second)}. Tensor cores’ operations are not counted.`, roofline(placed)),
    card('counters', 'Hardware metrics', 'Of each kernel’s first launch. Throughputs are shares of the peak.', kernels, 'compute_throughput',
      [name, share('achieved_occupancy', 'Achieved occupancy'), share('compute_throughput', 'Compute'), share('memory_throughput', 'Memory'),
        ofLaunch('operations', 'Operations', format.count, ({ operations }) => operations),
        ofLaunch('tensor', 'Tensor cores', format.percent, (launch) => launch.tensor_use)]),
    card('levels', 'Traffic at each level', 'Of each kernel’s first launch.', kernels, 'DRAM-bytes', [name, ...levelColumns]),
  ];
}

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
        { key: 'shared', label: 'Shared', format: format.bytes, value: (row) => (row.registers || row.static_shared ? row.static_shared + row.dynamic_shared : null) },
        { ...share('occupancy', 'Occupancy'), help: 'The share of a multiprocessor’s warps that the shape allows.' },
        { key: 'occupancy_limit', label: 'Limited by', value: (row) => row.occupancy_limit ?? '' }]),
    metricCards(kernels.filter((row) => row.first_launch)),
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
