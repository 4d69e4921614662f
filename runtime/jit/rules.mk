# Neither needs a JDK or Julia to build. They name samples, so they go where the unwinder does.
ifneq ($(filter x86_64-% aarch64-%,$(shell $(CC) -dumpmachine)),)
PRODUCTS += $(PARTS)/java.so $(PARTS)/julia.so
JIT_OBJECTS := $(call objects,runtime/jit/places.c runtime/sampling/memory.c)
$(PARTS)/java.so: $(JIT_OBJECTS) $(call objects,$(wildcard runtime/jit/java*.c) runtime/interpose/rebind.c)
$(PARTS)/julia.so: $(JIT_OBJECTS) $(call objects,runtime/jit/julia.c)
$(PARTS)/java.so $(PARTS)/julia.so: private PART_LIBS = -pthread -ldl
$(OBJ)/runtime/jit/%.o: private EXTRA_FLAGS = -fvisibility=hidden
endif
