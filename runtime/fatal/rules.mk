# Saves the profile when the process does not reach exit: on a fatal signal, _exit, exec or a sandbox.
RUNTIME_SOURCES += $(filter-out %_shared.c,$(wildcard runtime/fatal/*.c))
RUNTIME_SHARED_SOURCES += $(wildcard runtime/fatal/*_shared.c)
