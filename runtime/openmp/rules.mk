# Threads' waits are part of libprof.so, and OpenMP is openmp.so. A static link takes each as one
# object, with a response file of the --wrap flags that lead to it.
OPENMP_COMMON := $(addprefix runtime/openmp/,part.c sites.c teams.c gomp_bodies.c gomp_tasks.c)
OPENMP_OBJ := $(OBJ)/runtime/openmp
RUNTIME_SHARED_SOURCES += runtime/openmp/waits.c
GENERATED_HEADERS += $(GENERATED)/wait_versions.h
PRODUCTS += $(PARTS)/openmp.so $(foreach name,openmp waits,$(PARTS)/$(name).o $(PARTS)/$(name).wrap)

$(call objects,$(OPENMP_COMMON) $(addprefix runtime/openmp/,gomp.c gomp_shared.c ompt.c ompt_tasks.c target.c)): \
	private EXTRA_FLAGS = -fvisibility=hidden
$(PARTS)/openmp.so: private PART_LIBS = -Wl,--version-script=runtime/openmp/openmp.map,--as-needed -pthread -ldl
$(PARTS)/openmp.so: runtime/openmp/openmp.map \
	$(call objects,$(OPENMP_COMMON) $(addprefix runtime/openmp/,gomp.c gomp_shared.c ompt.c ompt_tasks.c target.c))

$(GENERATED)/wait_versions.h $(GENERATED)/wait_versions.map: runtime/openmp/wait_versions.awk runtime/openmp/waits.c
	$(call say,GEN)
	$Qobjdump -T $(foreach name,libc.so.6 libpthread.so.0,$(wildcard $(shell $(CC) -print-file-name=$(name)))) | \
	  awk -v script=$(if $(filter %.map,$@),1,0) -f $^ - >$@
$(BUILD)/lib/libprof.so: $(GENERATED)/wait_versions.map
$(BUILD)/lib/libprof.so: private override LDFLAGS += -Wl,--version-script=$(GENERATED)/wait_versions.map

$(OPENMP_OBJ)/%.wrapped.o: runtime/openmp/%.c config.mk | $(GENERATED)/config.h
	$(call say,CC)
	$Q$(CC) $(COMMON_FLAGS) $(CFLAGS) $(FOLDER_FLAGS) -DFOR_STATIC_LINK -MMD -MP -c -o $@ $<

$(PARTS)/openmp.o: $(call objects,$(OPENMP_COMMON) runtime/openmp/gomp_static.c) $(OPENMP_OBJ)/gomp.wrapped.o
$(PARTS)/waits.o: $(OPENMP_OBJ)/waits.wrapped.o
$(PARTS)/openmp.o $(PARTS)/waits.o:
	$(call say,LINK)
	$Q$(CC) -r -nostdlib -o $@ $^

$(PARTS)/openmp.wrap $(PARTS)/waits.wrap: %.wrap: %.o
	$(call say,GEN)
	$Qnm $< | sed -n 's/.* [TW] __wrap_\([A-Za-z0-9_]*\)$$/-Wl,--wrap=\1/p' >$@
