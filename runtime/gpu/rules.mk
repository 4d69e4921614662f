# The handling of records needs no CUDA header, so it is built and tested everywhere.
GPU_RECORD_OBJECTS := $(call objects,$(addprefix runtime/gpu/,collector.c cover.c launches.c origins.c records.c))

ifdef HAVE_CUPTI
# The library is not linked, but is looked for where configure found it, too.
CUPTI_PLACE := $(filter-out -l%,$(CUPTI_LIBS))
RUNTIME_SHARED_SOURCES += runtime/gpu/injection.c
PRODUCTS += $(PARTS)/gpu.so $(PARTS)/nvtx.so $(LIBEXEC)/gpu-check
LINT_FLAGS += $(CUPTI_CFLAGS)
$(PARTS)/gpu.so: $(GPU_RECORD_OBJECTS) $(call objects,$(wildcard runtime/gpu/cupti_*.c) runtime/interpose/rebind.c)
$(PARTS)/gpu.so: private PART_LIBS = $(CUPTI_PLACE) -pthread -ldl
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
