// The hot loops: a table, the chosen loop's nest, and the roofline.
const { el, svg, format, columns } = prof;

const COLORS = { vectorised: 'compute', partly: 'violet', scalar: 'mpi', unknown: 'other' };
const LABELS = { vectorised: 'Vectorised', partly: 'Partly vectorised', scalar: 'Scalar', unknown: 'Not known' };
const MOST_LABELLED = 8;

const short = (value) => (value === null || value === undefined ? '–' : String(Number(value.toPrecision(3))));
const giga = (value) => short(value === null ? null : value / 1e9);
const times = (value) => (value ? `${short(value)}×` : '–');
const shortName = (loop) => loop.name.replace(/^Loop: /, '');
const colorOf = (loop) => `var(--${COLORS[loop.vectorisation]})`;

function vectorText({ vectorisation, vector_bits: bits, vector_lanes: lanes }) {
  const width = bits ? `, ${bits}-bit` : lanes ? `, ${lanes}-wide` : '';
  return vectorisation + width;
}

// Each label takes the first place around its dot that no earlier label has. A line leads to a far one.
function labelsFor(points) {
  const taken = points.map(({ x, y }) => ({ left: x - 5, right: x + 5, y }));
  return points.slice(0, MOST_LABELLED).map(({ x, y, text }) => {
    const width = 6.2 * text.length;
    const place = [0, 14, -14, 28, -28, 42, -42].flatMap((dy) => [11, 34].flatMap((dx) => [[dx, dy], [-dx - width, dy]]))
      .map(([dx, dy]) => ({ left: x + dx, right: x + dx + width, y: y + dy }))
      .find((box) => !taken.some((other) => box.left < other.right && other.left < box.right && Math.abs(box.y - other.y) < 12));
    if (!place) return null;
    taken.push(place);
    const near = place.left > x ? place.left - 2 : place.right + 2;
    return [
      Math.hypot(near - x, place.y - y) > 20 && svg('path', { d: `M${x} ${y}L${near} ${place.y}`, stroke: 'var(--other)' }),
      svg('text', { x: place.left, y: place.y + 4 }, text),
    ];
  });
}

function roofline(loops, ceilings) {
  const peaks = Object.entries(ceilings.flops_per_second).map(([name, rate]) => [`${name} peak`, rate / 1e9]);
  const widest = peaks.at(-1);
  if (loops.some((loop) => loop.single_precision_share > 0.5)) peaks.push([`${widest[0]}, single precision`, 2 * widest[1]]);
  const bandwidths = Object.entries(ceilings.bytes_per_second).map(([name, rate]) => [name, rate / 1e9]);
  const top = prof.largest(peaks.map(([, rate]) => rate));
  const fastest = bandwidths[0][1];
  const slowest = bandwidths.at(-1)[1];
  const intensities = loops.map((loop) => loop.intensity);
  const min = Math.min(0.01, ...intensities.map((value) => value / 1.5));
  const max = Math.max(10, 2 * top / slowest, ...intensities.map((value) => 2 * value));
  const lowest = Math.min(min * slowest, ...loops.map((loop) => loop.flops_per_second / 1.5e9));
  const axes = {
    x: { min, max, isLog: true, format: short, label: 'Operations per byte loaded or stored' },
    y: { min: lowest, max: 1.8 * top, isLog: true, format: short, label: 'GFLOP/s of one core' },
  };
  return prof.chart({ title: 'Roofline', height: 440, ...axes }, ({ x, y, line, dot }) => {
    const slope = (180 / Math.PI) * Math.atan2(y(10 * lowest) - y(lowest), x(10 * min) - x(min));
    const mark = (loop) => {
      const circle = dot(loop.intensity, loop.flops_per_second / 1e9, colorOf(loop), {
        r: 4 + 7 * Math.sqrt(loop.share), 'data-loop': loop.line,
        tip: () => [shortName(loop), `${giga(loop.flops_per_second)} GFLOP/s, ${format.percent(loop.roofline.fraction_of_peak)} of peak`,
          `${short(loop.intensity)} operations per byte`, `${times(loop.roofline.gain_to_roof)} below its roof, ${loop.roofline.roof}`],
      });
      circle.addEventListener('click', () => prof.set({ routine: loop.region }));
      if (loop.region === prof.selected()) circle.style.stroke = 'currentColor';
      return circle;
    };
    // From a dot up to the loop's own roof, which lies off the lines if the caches serve part of its bytes.
    const stem = (loop) => {
      const across = x(loop.intensity);
      const roof = y(loop.roofline.roof_flops_per_second / 1e9);
      return svg('path', {
        d: `M${across} ${y(loop.flops_per_second / 1e9)}V${roof}m-4 0h8`, fill: 'none', stroke: colorOf(loop), opacity: 0.6,
      });
    };
    return [
      bandwidths.map(([name, rate]) => [
        line([[min, min * rate], [top / rate, top]], 'var(--other)', rate !== fastest),
        svg('text', { transform: `translate(${x(min * 1.15)} ${y(min * 1.15 * rate) - 5}) rotate(${slope})` }, `${name} ${short(rate)} GB/s`),
      ]),
      peaks.map(([name, rate]) => [
        line([[Math.max(min, rate / fastest), rate], [max, rate]], 'var(--other)', rate !== top),
        svg('text', { x: x(max), y: y(rate) - 5, 'text-anchor': 'end' }, `${name} ${short(rate)} GFLOP/s`),
      ]),
      loops.slice(0, MOST_LABELLED).map(stem),
      loops.map(mark).reverse(), // the hottest on top
      labelsFor(loops.map((loop) => ({ x: x(loop.intensity), y: y(loop.flops_per_second / 1e9), text: format.fitted(shortName(loop), 28) }))),
    ];
  });
}

function loopTable(loops, isPlaced) {
  const trips = (key, label) => ({ key: `trips-${key}`, label, value: (row) => row.trips?.[key] ?? null, format: format.count });
  const placed = (key, label, shown, help) => ({ key, label, help, value: (row) => row.roofline?.[key] ?? null, format: shown });
  return prof.table({
    id: 'loops', rows: loops, sort: 'seconds', limit: 15,
    columns: [{ ...columns.foreignRoutine, label: 'Loop', class: 'name.loop' },
      { key: 'seconds', label: 'Time', format: format.seconds, bar: true, mark: (row) => (row.estimated ? '≈ ' : '') },
      { key: 'entries', label: 'Entries', format: format.count }, trips('mean', 'Trips'),
      { key: 'vectorisation', label: 'Vectorisation', value: vectorText },
      { key: 'access', label: 'Access' },
      { key: 'bound', label: 'Bound by', value: (row) => row.bound ?? '–' },
      ...(loops.some((loop) => loop.dependence) ? [{ key: 'dependence', label: 'Dependence' }] : []),
      { key: 'flops_per_second', label: 'GFLOP/s', format: giga, mark: (row) => (row.counts_scaled ? '≈ ' : '') },
      { key: 'bytes_per_second', label: 'GB/s', format: giga },
      { key: 'intensity', label: 'FLOP/B', format: short },
      ...(isPlaced ? [placed('fraction_of_peak', 'Of peak', format.percent),
        placed('roof', 'Roof', undefined, 'The ceiling that its operations, or its bytes from one level of memory, would meet first.'),
        placed('gain_to_roof', 'Gain', times, 'How much faster it would be at its roof.')] : [])],
  });
}

function nestCard(loop) {
  const { trips } = loop;
  const references = (inner, pattern) =>
    inner.accesses.filter((access) => access.pattern === pattern).map((access) => access.reference);
  const describe = (inner) => el('li', null,
    el('strong', null, `${inner.file === loop.nest[0].file ? 'Line ' : `${format.baseName(inner.file)}:`}${inner.line}: ${inner.vectorisation === 'unknown' && !inner.reason ? 'no report from the compiler' : vectorText(inner)}`),
    inner.reason && ` (${inner.reason})`,
    inner.vectorisation === 'scalar' && loop.vectorisation === 'vectorised' && '; yet most of the arithmetic ran in vectors',
    inner.depth > 0 && inner.sampled_share !== null && `, ${format.percent(inner.sampled_share)} of the samples`,
    ['indirect', 'unknown', 'constant stride', 'unit stride', 'invariant'].map((pattern) =>
      references(inner, pattern).length > 0 && el('div', null, `${pattern}: `, el('code', null, references(inner, pattern).join('  ')))));
  const arrays = (loop.arrays ?? []).filter((array) => array.share_of_cache_lines >= 0.01);
  return prof.card(shortName(loop),
    trips ? `Trips: mean ${format.number(trips.mean)}, min ${format.count(trips.min)}, max ${format.count(trips.max)}.` : 'Its trips were not counted.',
    loop.bound && el('p', null, el('strong', null, `Bound by ${loop.bound}. `), loop.bound_evidence),
    arrays.length > 0 && el('p', null, 'Cache lines by array: ',
      arrays.map((array) => `${array.name} ${format.percent(array.share_of_cache_lines)}`).join(', ')),
    el('ul', null, loop.nest.filter((inner) => inner.inner).sort((a, b) => b.sampled_share - a.sampled_share).map(describe)));
}

function dependencesCard(loop, threads) {
  const gain = (level) => (level.gain > 1
    ? `On ${threads} threads, up to ${times(level.gain)} for this loop and ${times(level.gain_of_run)} for the run.`
    : 'But each entry is too short to gain from threads.');
  const describe = (level) => el('li', { style: { 'margin-left': `${1.5 * (level.depth ?? 0)}em` } },
    el('strong', null, `Line ${level.line}: ${level.dependence}`), level.watched && ` (${level.watched.text})`,
    level.explanations.map((text) => el('div', null, text)),
    !level.directive && level.private?.length > 0 && el('div', null, 'Would have to be private: ', el('code', null, level.private.join(', '))),
    level.outermost_parallel && [el('pre', null, level.directive), level.gain !== null && el('div', null, gain(level))]);
  return loop.dependence && prof.card(`Dependences of ${shortName(loop)}`, 'They hold for the input that was run.',
    el('ul', null, (loop.nest.length ? loop.nest : [loop]).map(describe)));
}

function driversCard(drivers) {
  return drivers.length > 0 && prof.card('Loops that drive others', 'They mostly run the loops above, as a loop over time steps does, so they are not ranked.',
    el('ul', null, drivers.map((loop) => el('li', null, `${shortName(loop)}: ${format.seconds(loop.seconds)} of its own`,
      loop.dependence && `; ${loop.dependence}`, loop.outermost_parallel && el('pre', null, loop.directive)))));
}

function warningsCard(loops) {
  const doubtful = loops.slice(0, 15).filter((loop) => loop.roofline?.warnings.length);
  return doubtful.length > 0 && el('div.warning', null, doubtful.map((loop) =>
    el('p', null, `${format.short(shortName(loop))}: ${loop.roofline.warnings.join('; ')}.`)));
}

function render({ loops: report }) {
  const loops = report.loops.filter((loop) => !loop.driver).map((loop) => ({ ...loop, region: prof.findRegion(loop) }));
  const plotted = loops.filter((loop) => loop.roofline && loop.flops_per_second > 0 &&
    loop.share >= (loop.intensity >= 0.01 ? 0.0002 : 0.02));
  const chosen = loops.find((loop) => loop.region !== null && loop.region === prof.selected()) ?? loops[0];
  const kinds = Object.keys(COLORS).filter((kind) => plotted.some((loop) => loop.vectorisation === kind));
  return [
    report.remarks.map((remark) => el('p.note', null, remark)),
    plotted.length > 0 && prof.card('Roofline', 'A larger dot takes more of the time, and the stem above it ends at its roof: that is the gain left. '
      + 'Very short loops, and those with almost no arithmetic, are only in the table.',
      roofline(plotted, report.ceilings),
      prof.legend(kinds.map((kind) => ({ color: `var(--${COLORS[kind]})`, label: LABELS[kind] })))),
    warningsCard(loops),
    prof.card('Hot loops', 'With what they call, but without other timed loops, MPI, I/O or waiting. Times are summed over the threads.',
      loopTable(loops, Boolean(report.ceilings))),
    nestCard(chosen),
    dependencesCard(chosen, report.gain_threads),
    report.false_sharing?.length > 0 && prof.card('False sharing', 'Keep what different threads write 64 bytes apart.',
      el('ul', null, report.false_sharing.map((write) => el('li', null, write.text)))),
    driversCard(report.loops.filter((loop) => loop.driver)),
    report.method && el('p.footnote', null, report.method),
  ];
}

prof.views.push({
  id: 'loops', title: 'Loops', group: 'Code', order: 60, has: (data) => Boolean(data.loops), controls: ['search'], render,
  followsRoutine: true,
  fixed: { metric: 'Wall time', scope: 'Sum of threads', measure: 'Without nested timed loops' },
});
