RUNTIME_SOURCES += $(filter-out %_shared.c,$(wildcard runtime/sites/*.c))
RUNTIME_SHARED_SOURCES += runtime/sites/jumps_shared.c
