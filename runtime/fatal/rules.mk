# Saves the profile when the process does not reach exit: on a fatal signal, _exit or exec.
RUNTIME_SOURCES += $(wildcard runtime/fatal/*.c)
