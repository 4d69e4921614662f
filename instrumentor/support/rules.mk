# Errors, memory, strings and files, for every command.
SUPPORT_OBJECTS := $(call objects,$(wildcard instrumentor/support/*.c))
