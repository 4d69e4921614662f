// The figures of several runs, as the switches choose them.
const { el, format } = prof;

const WHOLE_RUN = ['slowest', 'mean', 'sum']; // as in series_set.h

// Its label if it has one.
const runName = (path) =>
  prof.data.series.runs.find((run) => run.path === path)?.label || format.baseName(path);

const known = new Map();

// A row with its routine's name and place, and its region in the page's own run or null.
function withRoutine(row) {
  const routine = prof.data.series.routines[row.routine];
  if (!known.has(routine)) known.set(routine, { ...routine, region: prof.findRegion(routine) });
  return { ...row, ...known.get(routine) };
}

function cautions(runs, isTime) {
  const starved = isTime && prof.largest(runs.map((run) => run.starved));
  const lines = new Set(runs.filter((run) => !run.whole).map((run) => `${runName(run.path)} is not whole. ${run.condition}`));
  if (starved) lines.add(`Busy machine: a run had no CPU for ${Math.round(100 * starved)}% of the time, which distorts the comparison.`);
  return lines.size > 0 && el('div.warning', null, [...lines].map((line) => el('p', null, line)));
}

// Gives `draw` { exclusive, inclusive } of one analysis, and the words for their scope. A thread
// that some run lacks gives way to the view's own scope.
function acrossRuns(analysis, draw) {
  const { figures, runs, sides } = prof.data.series;
  const scope = prof.scope();
  const noun = prof.noun();
  const at = (place) => {
    const both = figures[place][prof.metric()];
    return both?.exclusive[analysis] && { exclusive: both.exclusive[analysis], inclusive: both.inclusive[analysis] };
  };
  const own = scope.slot > 0 && at(WHOLE_RUN.length + scope.slot - 1);
  const found = own || at(WHOLE_RUN.indexOf(scope.together));
  if (!found) return prof.empty(`Not every run has an amount of ${prof.metricName()}.`);
  const isTime = prof.data.metrics[prof.metric()].is_time;
  const text = own ? scope.text : runs.every((run) => run.cores < 2) && scope.together === 'slowest' ? '' : {
    slowest: isTime ? `on each routine’s slowest ${noun}; MPI and waits are means` : 'mean of the processes',
    mean: `mean over the ${noun}s`, sum: `summed over the ${noun}s`,
  }[scope.together];
  const compared = analysis !== 'diff' ? runs
    : runs.filter(({ path }) => [...sides.before, ...sides.after].some((run) => run.path === path));
  return [
    cautions(compared, isTime),
    scope.slot > 0 && !own && el('p.note', null, analysis === 'scaling'
      ? `Scaling is a matter of whole runs, so this is not ${scope.text} alone.`
      : `Not every run has ${scope.text}, so this shows whole runs.`),
    draw(found, text),
  ];
}

Object.assign(prof, { WHOLE_RUN, runName, withRoutine, acrossRuns });
