RUNTIME_SOURCES += runtime/fortran/probes.c
RUNTIME_STATIC_SOURCES += runtime/fortran/threads_static.c
