// Memory and leaks, I/O by file, and atomic events.
const VIEWS = [['memory', 'Memory', 'Bytes'], ['io', 'I/O', 'Wall time and bytes'], ['events', 'Events', 'Each event’s own']];

for (const [order, [id, title, metric]] of VIEWS.entries())
  prof.addResultView({ id, title, group: 'Resources', order: 10 * (order + 1), fixed: { metric, measure: 'Exclusive' } });
