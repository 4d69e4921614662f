# The unwinder knows the registers of these two processors.
ifneq ($(filter x86_64-% aarch64-%,$(shell $(CC) -dumpmachine)),)
RUNTIME_SOURCES += $(filter-out %_absent.c,$(wildcard runtime/sampling/*.c runtime/x86/*.c))
$(OBJ)/runtime/sampling/%.o $(OBJ)/runtime/x86/%.o: private EXTRA_FLAGS = -fvisibility=hidden
else
RUNTIME_SOURCES += runtime/sampling/call_stacks_absent.c
endif

$(BUILD)/test/unit/sampling_epilogue_test: $(call objects,$(wildcard runtime/x86/*.c) \
	$(patsubst %,runtime/sampling/%.c,epilogue frame_rule memory))
$(BUILD)/test/unit/sampling_inflate_test: $(call objects,runtime/sampling/inflate.c)
