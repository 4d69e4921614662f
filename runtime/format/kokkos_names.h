/* The names that the Kokkos part gives to regions and events; see doc/format/kokkos.md. */
#pragma once

/* A region of KIND_KOKKOS is a kernel, unless its name starts with one of these. */
#define KOKKOS_FENCE "Kokkos fence: "
#define KOKKOS_COPY "Kokkos deep_copy: "

/* Events. The first follows a copy's name. The others are followed by a memory space, and for a
   View by KOKKOS_VIEW_MARK and its label. */
#define KOKKOS_COPIED " (bytes)"
#define KOKKOS_ALLOCATED "Kokkos allocated (bytes) in "
#define KOKKOS_HELD "Kokkos held (bytes) in "
#define KOKKOS_VIEW_MARK ": "
