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

// Where a name's brackets open and close, each with its depth; null unless they pair up.
function brackets(name) {
  const [open, pairs] = [[], []];
  for (const { 0: token, index } of name.matchAll(/operator(?:\(\)|<=>|<<=?|>>=?|->\*?|[<>]=?)|->|[<>()]/g)) {
    if (token === '<' || token === '(') open.push(index);
    else if (token.length > 1) continue;
    else if (name[open.at(-1)] !== (token === '>' ? '<' : '(')) return null;
    else pairs.push([open.pop(), index, open.length]);
  }
  return open.length ? null : pairs;
}

// The end of a C++ name says the most, so a long one loses its arguments, the deepest first.
function short(name, room = 64) {
  const pairs = name.length > room && brackets(name);
  let text = name;
  for (let depth = 2; pairs && depth >= 0 && text.length > room; depth--) {
    let from = 0;
    text = '';
    for (const [left, right] of pairs.filter((pair) => pair[2] === depth && pair[0] && pair[1] - pair[0] > 6)) {
      text += `${name.slice(from, left + 1)}…`;
      from = right;
    }
    text += name.slice(from);
  }
  return text;
}

prof.format = {
  seconds, bytes, count, number, short,
  rate: orDash((value) => `${bytes(value)}/s`),
  percent: orDash((value) => `${(100 * value).toFixed(1)}%`),
  fixed: orDash((value) => value.toFixed(2)),
  signed: (format) => orDash((value) => (value > 0 ? '+' : value < 0 ? '−' : '') + format(Math.abs(value))),
  plural: (value, noun) => `${count(value)} ${noun}${value === 1 ? '' : noun.endsWith('s') ? 'es' : 's'}`,
  place: ({ file, line }) => (file && line ? `${file}:${line}` : (file ?? '')),
  capital: (text) => text.replace(/^./, (first) => first.toUpperCase()),
  baseName: (path) => path.replace(/\/+$/, '').split('/').pop(),
  // Without its namespaces or module, where the whole name would be cut.
  fitted(name, room) {
    const text = short(name, room);
    return text.length > room ? text.replace(/(^|\s)(\w+::)+/, '$1') : text;
  },
};
