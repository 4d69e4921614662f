# The files at this level need only libc, and serve the compile driver too.
INSTRUMENTOR_A := $(OBJ)/instrumentor.a
$(INSTRUMENTOR_A): $(call objects,$(wildcard instrumentor/*.c))
