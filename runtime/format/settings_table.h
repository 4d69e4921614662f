/* Every PROF_ variable. The runtime parses and records them; the commands document them. */
#pragma once

/* X(variable after PROF_, field, type, default, meaning) */
#define RUN_SETTINGS(X)                                                                          \
    X(DIR, dir, TEXT, "prof-runs", "where runs go")                                              \
    X(LABEL, label, TEXT, "", "a name for the run")                                              \
    X(METRICS, metrics, TEXT, "TIME", "what to measure: TIME, CPU_TIME and PAPI events")         \
    X(THROTTLE, throttle, SWITCH, "1", "estimate the time of hot, short routines")               \
    X(SELECT_FILE, select_file, TEXT, "", "a selection file whose exclusions apply at run time") \
    X(CALLS, calls, TEXT, "", "functions to count and time with no rebuild: dgemm*,libx.so:*")   \
    X(TRACK_MEMORY, track_memory, SWITCH, "0", "record heap use")                                \
    X(TRACK_LEAKS, track_leaks, SWITCH, "0", "record heap use and blocks never freed")           \
    X(TRACK_IO, track_io, SWITCH, "0", "record I/O by file")                                     \
    X(MPI_SYNC, mpi_sync, SWITCH, "0", "measure waiting with a barrier before each collective")  \
    X(MPI_JOIN, mpi_join, SWITCH, "0", "1 promises that all ranks of a job are measured")        \
    X(OPENMP, openmp, SWITCH, "1", "record OpenMP constructs")                                   \
    X(GPU, gpu, SWITCH, "1", "record CUDA, OpenCL, OpenACC and OpenMP target")                   \
    X(GPU_METRICS, gpu_metrics, TEXT, "", "patterns of kernels to take hardware metrics for")    \
    X(ANNOTATIONS, annotations, SWITCH, "1", "record what Kokkos, Caliper and ITT announce")     \
    X(JIT, jit, SWITCH, "1", "name the methods of Java and Julia in samples")                    \
    X(SAMPLING, sampling, SWITCH, "0", "show sampled routines and lines that have no probe")     \
    X(SAMPLING_RATE, sampling_rate, NUMBER, "250", "samples for each second; 0 for none")        \
    X(TRACE, trace, SWITCH, "0", "record an event trace")                                        \
    X(TRACE_START, trace_start, SWITCH, "1", "trace from the start, not from prof_trace_begin")  \
    X(TRACE_LIMIT, trace_limit, NUMBER, "1024", "megabytes of trace for each process")           \
    X(COUNT, count, SWITCH, "0", "count operations and bytes, for prof loops; distorts times")   \
    X(WATCH, watch, NUMBER, "4", "millions of accesses to watch in each loop, for dependences")  \
    X(RANKS, ranks, TEXT, "", "the ranks that trace and sample, such as 0,8-15")                 \
    X(STEPS, steps, TEXT, "1", "find the time steps; 0 not to, or the routine that begins each") \
    X(SNAPSHOT, snapshot, NUMBER, "60", "seconds between safety snapshots; 0 for none")          \
    X(TREE_LIMIT, tree_limit, NUMBER, "256", "megabytes of call paths for each process")         \
    X(RUN, run, TEXT, "", "the run to join; prof run sets it")

/* Read by the compiler wrappers and the commands, never by the runtime. */
#define OTHER_SETTINGS(X)                           \
    X(CC, "the real C compiler")                    \
    X(CXX, "the real C++ compiler")                 \
    X(FC, "the real Fortran compiler")              \
    X(OPTIONS, "options for the compiler wrappers") \
    X(CONF, "the file of presets for prof run")

/* Variables with this prefix pass between the toolkit's own processes. */
#define INTERNAL_SETTING_PREFIX "PROF_INTERNAL_"
