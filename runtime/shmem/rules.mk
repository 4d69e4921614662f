# shmem.so has a hook for each function of the configured OpenSHMEM's header. What measures the
# calls is in mpi.so, so that a program that uses both has one matrix.
ifdef HAVE_SHMEM
RUNTIME_SHARED_SOURCES += runtime/shmem/loading.c
PRODUCTS += $(PARTS)/shmem.so
$(PARTS)/mpi.so: $(OBJ)/runtime/shmem/calls.o
$(PARTS)/shmem.so: $(OBJ)/runtime/shmem/hooks.o $(OBJ)/runtime/interpose/rebind.o $(PARTS)/mpi.so
$(PARTS)/shmem.so: private PART_LIBS = $(PARTS)/mpi.so -Wl,-rpath,'$$ORIGIN'
$(OBJ)/runtime/shmem/calls.o: private EXTRA_FLAGS = -fvisibility=hidden

$(GENERATED)/shmem_hooks.c: runtime/interpose/prototypes.awk runtime/shmem/hooks.awk config.mk
	$(call say,GEN)
	$Q$(OSHCC) -E -P -w '-D__attribute__(x)=' -include shmem.h -x c /dev/null | \
	  awk -v wanted='^(shmem_|start_pes$$|sh(malloc|memalign|realloc|free)$$)' $(addprefix -f ,$(filter %.awk,$^)) >$@

# A thousand short routines: debugging information and -O2 would only slow the build.
$(OBJ)/runtime/shmem/hooks.o: $(GENERATED)/shmem_hooks.c runtime/shmem/hooks.h runtime/shmem/calls.h runtime/interpose/rebind.h
	$(call say,CC)
	$Q$(OSHCC) -I. -O1 -w -fPIC -fno-plt -fvisibility=hidden -fno-stack-protector -c -o $@ $<
endif
