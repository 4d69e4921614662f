ifdef HAVE_PAPI
PRODUCTS += $(PARTS)/papi.so
LINT_FLAGS += $(PAPI_CFLAGS)
$(OBJ)/runtime/papi/%.o: private EXTRA_FLAGS = $(PAPI_CFLAGS)
$(PARTS)/papi.so: private PART_LIBS = $(PAPI_LIBS) -pthread -ldl
$(PARTS)/papi.so: $(call objects,$(wildcard runtime/papi/*.c) runtime/interpose/rebind.c)
endif
$(OBJ)/test/e2e/counters_test.o: private TEST_FLAGS += -DPAPI_FLAGS='"$(PAPI_CFLAGS)"'
LINT_FLAGS += -DPAPI_FLAGS='""'
