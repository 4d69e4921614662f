# The unwinder knows the registers of these two processors.
ifneq ($(filter x86_64-% aarch64-%,$(shell $(CC) -dumpmachine)),)
RUNTIME_SOURCES += $(filter-out %_absent.c,$(wildcard runtime/sampling/*.c))
$(OBJ)/runtime/sampling/%.o: private EXTRA_FLAGS = -fvisibility=hidden
else
RUNTIME_SOURCES += runtime/sampling/call_stacks_absent.c
endif
