# gpu.so keeps the records of every device. CUDA, OpenCL and OpenACC each add their objects to it.
RUNTIME_SHARED_SOURCES += runtime/gpu/injection.c
PRODUCTS += $(PARTS)/gpu.so
$(PARTS)/gpu.so: $(call objects,runtime/interpose/rebind.c \
	$(addprefix runtime/gpu/,collector.c cover.c launches.c offload.c origins.c records.c sites.c))
$(PARTS)/gpu.so: private PART_LIBS = $(CUPTI_PLACE) -pthread -ldl

ifdef HAVE_CUPTI
# The library is not linked, but is looked for where configure found it, too.
CUPTI_PLACE := $(filter-out -l%,$(CUPTI_LIBS))
PRODUCTS += $(PARTS)/nvtx.so $(LIBEXEC)/gpu-check
LINT_FLAGS += $(CUPTI_CFLAGS)
$(PARTS)/gpu.so: $(call objects,$(wildcard runtime/gpu/cupti_*.c))
$(PARTS)/nvtx.so: $(call objects,runtime/gpu/nvtx.c)
$(LIBEXEC)/gpu-check: $(call objects,runtime/gpu/check.c runtime/gpu/cupti_library.c)
	$(call say,LINK)
	$Q$(LINK) $(call SANITIZER_FLAGS,$(RUNTIME_SANITIZE)) $(CUPTI_PLACE) -ldl
endif
$(OBJ)/runtime/gpu/%.o: private EXTRA_FLAGS = $(CUPTI_CFLAGS) -I$(GENERATED)/cupti -fvisibility=hidden

# cupti_profiler_host.h is C, except that it includes C++'s <string> and uses none of it.
LINT_FLAGS += -I$(GENERATED)/cupti
GENERATED_HEADERS += $(GENERATED)/cupti/string
$(GENERATED)/cupti/string:
	$(call say,GEN)
	$Qtouch $@

# OpenMP's side of gpu.so, and the empty library of target_entries.c, which needs only a name.
TARGET_OBJECTS := $(call objects,runtime/openmp/target_entries.c runtime/openmp/gomp_target.c)
$(PARTS)/gpu.so: $(TARGET_OBJECTS)
$(TARGET_OBJECTS): private EXTRA_FLAGS = -fvisibility=hidden
PRODUCTS += $(PARTS)/libomp-alias.so
$(PARTS)/libomp-alias.so: config.mk
	$(call say,LINK)
	$Q$(CC) -shared -nostdlib -x c /dev/null -Wl,-soname,libomp.so.5 -o $(OBJ)/libomp.so.5
	$Q$(CC) -shared -nostdlib -Wl,-soname,libomp.so,--no-as-needed $(OBJ)/libomp.so.5 -o $@
