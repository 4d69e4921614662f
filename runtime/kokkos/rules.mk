PRODUCTS += $(PARTS)/kokkos.so
$(PARTS)/kokkos.so: $(call objects,$(wildcard runtime/kokkos/*.c))
$(PARTS)/kokkos.so: private PART_LIBS = -ldl
$(OBJ)/runtime/kokkos/%.o: private EXTRA_FLAGS = -fvisibility=hidden
