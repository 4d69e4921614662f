// Kokkos's kernels, copies, fences and Views.
prof.addResultView({
  id: 'kokkos', title: 'Kokkos', group: 'Code', order: 65, fixed: { metric: 'Wall time and bytes', measure: 'Inclusive' },
});
