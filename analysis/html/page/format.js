// Figures as people read them. What was not measured is a dash, never a zero.
const orDash = (format) => (value) => (Number.isFinite(value) ? format(value) : '–');
const threeDigits = new Intl.NumberFormat('en-US', {
  minimumSignificantDigits: 3,
  maximumSignificantDigits: 3,
});
const upToThreeDigits = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 3 });
const whole = new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 });

// The units go up by thousands from `first`.
function inUnits(value, first, units) {
  let scaled = value / first;
  let unit = 0;
  for (; Math.abs(scaled) >= 999.5 && unit < units.length - 1; unit++) scaled /= 1000;
  return `${(Math.abs(scaled) >= 100 ? whole : threeDigits).format(scaled)} ${units[unit]}`;
}

const seconds = orDash((value) => (value ? inUnits(value, 1e-9, ['ns', 'µs', 'ms', 's']) : '0 s'));

const bytes = orDash((value) =>
  Math.abs(value) < 999.5
    ? `${whole.format(value)} B`
    : inUnits(value, 1e3, ['kB', 'MB', 'GB', 'TB', 'PB']));

const count = orDash((value) =>
  Number.isInteger(value) || Math.abs(value) >= 100 ? whole.format(value) : upToThreeDigits.format(value));

const number = orDash((value) =>
  value && (Math.abs(value) < 1e-3 || Math.abs(value) >= 1e15) ? value.toExponential(2) : count(value));

prof.format = {
  seconds, bytes, count, number,
  rate: orDash((value) => `${bytes(value)}/s`),
  percent: orDash((value) => `${(100 * value).toFixed(1)}%`),
  fixed: orDash((value) => value.toFixed(2)),
  signed: (format) => orDash((value) => (value > 0 ? '+' : value < 0 ? '−' : '') + format(Math.abs(value))),
  plural: (value, noun) => `${count(value)} ${noun}${value === 1 ? '' : 's'}`,
  place: ({ file, line }) => (file && line ? `${file}:${line}` : (file ?? '')),
  baseName: (path) => path.replace(/\/+$/, '').split('/').pop(),
  // Without its namespaces or module, where the whole name would be cut.
  fitted: (name, room) => (name.length > room ? name.replace(/(^|\s)(\w+::)+/, '$1') : name),
};
