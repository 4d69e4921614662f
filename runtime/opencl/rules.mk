# OpenCL's side of gpu.so. It is built from the headers, and linked with no OpenCL library.
ifdef HAVE_OPENCL
OPENCL_OBJECTS := $(call objects,$(wildcard runtime/opencl/*.c))
LINT_FLAGS += $(OPENCL_CFLAGS)
$(PARTS)/gpu.so: $(OPENCL_OBJECTS)
$(OPENCL_OBJECTS): private EXTRA_FLAGS = $(OPENCL_CFLAGS) -fvisibility=hidden
$(OBJ)/runtime/opencl/hooks.o: $(GENERATED)/opencl_calls.h

$(GENERATED)/opencl_calls.h: runtime/interpose/prototypes.awk runtime/opencl/calls.awk runtime/opencl/headers.h config.mk
	$(call say,GEN)
	$Q$(CC) $(OPENCL_CFLAGS) -E -P -w '-D__attribute__(x)=' -include runtime/opencl/headers.h -x c /dev/null | \
	  awk -v wanted='^cl[A-Z]' $(addprefix -f ,$(filter %.awk,$^)) >$@
endif
