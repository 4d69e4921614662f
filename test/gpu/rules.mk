# `make check-gpu` needs a GPU and nvcc, and fails without them. `make check` needs neither.
HARDWARE_TEST := $(BUILD)/test/gpu/hardware_test
GPU_TEST_OBJECTS := $(call objects,test/e2e/gpu_test.c test/gpu/hardware_test.c \
	test/unit/analysis_gpu_test.c test/bench/gpu_bench.c test/bench/recording_bench.c)
GPU_TEST_FLAGS = -DCUDA_FLAGS='"$(CUPTI_CFLAGS)"' -DCUPTI_LIBS='"$(CUPTI_LIBS)"'
LINT_FLAGS += $(GPU_TEST_FLAGS)
$(GPU_TEST_OBJECTS): private override CFLAGS += $(CUPTI_CFLAGS) $(GPU_TEST_FLAGS)

$(BUILD)/test/unit/analysis_gpu_test: $(call objects,runtime/gpu/cover.c)
$(HARDWARE_TEST): $(call objects,test/support/test_main.c)

.PHONY: check-gpu
check-gpu: all $(HARDWARE_TEST)
	$Q$(LIBEXEC)/gpu-check && command -v nvcc >/dev/null || \
	  { echo 'check-gpu needs a GPU, nvcc in PATH, and a build with CUPTI'; exit 1; }
	$Q$(HARDWARE_TEST) $(HARDWARE_TEST).result
