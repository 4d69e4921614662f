# The unwinder knows the registers of these two processors.
ifneq ($(filter x86_64-% aarch64-%,$(shell $(CC) -dumpmachine)),)
PRODUCTS += $(PARTS)/sampling.so
$(PARTS)/sampling.so: $(call objects,$(wildcard runtime/sampling/*.c))
$(PARTS)/sampling.so: private PART_LIBS = -Wl,--as-needed -pthread -ldl
$(OBJ)/runtime/sampling/%.o: private EXTRA_FLAGS = -fvisibility=hidden
endif
