// What prof run --calls patched, and the sizes of the calls of BLAS, LAPACK and FFTW.
prof.addResultView({ id: 'sizes', title: 'Call sizes', group: 'Code', order: 80, fixed: { metric: 'Wall time', measure: 'Inclusive' } });
prof.addResultView({
  id: 'patched', title: 'Patched functions', group: 'Code', order: 90, controls: ['search'],
  fixed: { metric: 'Functions', scope: 'The whole run', measure: 'None' },
});
