# The hooks are written for x86-64 alone.
ifneq ($(filter x86_64%,$(shell $(CC) -dumpmachine)),)
RUNTIME_SOURCES += $(wildcard runtime/dependences/*.c)
endif
