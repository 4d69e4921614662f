$(PARTS)/gpu.so: $(call objects,$(wildcard runtime/openacc/*.c))
$(OBJ)/runtime/openacc/%.o: private EXTRA_FLAGS = -fvisibility=hidden
