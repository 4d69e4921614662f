# The unwinder knows the registers of these two processors.
ifneq ($(filter x86_64-% aarch64-%,$(shell $(CC) -dumpmachine)),)
PRODUCTS += $(PARTS)/sampling.so $(PARTS)/new-threads.so
$(PARTS)/sampling.so: $(call objects,$(filter-out %/new_threads.c,$(wildcard runtime/sampling/*.c)))
$(PARTS)/new-threads.so: $(call objects,runtime/sampling/new_threads.c)
$(PARTS)/new-threads.so: private PART_LIBS = -Wl,--as-needed -pthread -ldl
$(OBJ)/runtime/sampling/%.o: private EXTRA_FLAGS = -fvisibility=hidden
endif
