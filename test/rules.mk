# Each test/unit/NAME_test.c, test/e2e/NAME_test.c and test/bench/NAME_bench.c is one program.
# T='A B' chooses those whose path holds A or B. A program that needs more adds it to its own
# prerequisites or TEST_LIBS, from a rules.mk in a subfolder or beside the code that it tests.
is_chosen = $(strip $(if $T,$(foreach text,$T,$(findstring $(text),$1)),all))
chosen = $(foreach file,$(wildcard $1),$(if $(call is_chosen,$(file)),$(file:%.c=$(BUILD)/%)))
TESTS := $(call chosen,test/unit/*_test.c test/e2e/*_test.c)
BENCHES := $(call chosen,test/bench/*_bench.c)
SUPPORT_A := $(OBJ)/test_support.a
TEST_FLAGS = $(CHECK_CFLAGS) $(ANALYSIS_CFLAGS) -DSOURCE_DIR='"$(CURDIR)"' -DBUILD_DIR='"$(abspath $(BUILD))"'

$(OBJ)/test/%.o: private EXTRA_FLAGS = $(TEST_FLAGS)
$(SUPPORT_A): $(call objects,$(filter-out %_main.c,$(wildcard test/support/*.c)))
$(TESTS): $(call objects,test/support/test_main.c)
$(BENCHES): $(call objects,test/support/bench_main.c)

# A unit test's name says which objects it is linked with.
$(filter $(BUILD)/test/unit/analysis_%,$(TESTS)): $(ANALYSIS_OBJECTS)
$(filter $(BUILD)/test/unit/wrappers_%,$(TESTS)): $(DRIVER_A) $(INSTRUMENTOR_A)
$(filter $(BUILD)/test/unit/instrumentor_%,$(TESTS)): $(INSTRUMENTOR_A)
$(filter $(BUILD)/test/unit/runtime_%,$(TESTS)): $(RUNTIME_A)
$(BUILD)/test/unit/analysis_names_test: $(call objects,runtime/jit/java_names.c runtime/system/text.c)

$(BUILD)/test/%: $(OBJ)/test/%.o $(SUPPORT_A)
	$(call say,LINK)
	$Q$(LINK) $(TEST_LIBS) -Wl,--as-needed $(ANALYSIS_LIBS) $(CHECK_LIBS)

.PHONY: test-programs sanitized-programs check check-sanitized bench lint format $(TESTS:=.run)
test-programs: all $(TESTS) $(BENCHES)

# Many tests check times, so they run alone, whatever -j says. These only build and count.
SHARING_TESTS := $(filter $(patsubst %,$(BUILD)/test/e2e/%_test,build_systems cases_c cases_cxx \
	cases_fortran cxx driver fortran sanitizers),$(TESTS))
$(TESTS:=.run): %.run: % all $(TESTS)
	$Qrm -f $<.result; flock $(if $(filter $<,$(SHARING_TESTS)),-s) -o $(BUILD)/test $< $<.result >$<.log 2>&1; cat $<.log; test -s $<.result || echo 0 1 0 >$<.result

ifdef HAVE_CHECK
check: $(SHARING_TESTS:=.run) $(TESTS:=.run)
	$Qawk '{ p += $$1; f += $$2; s += $$3 } \
	  END { printf "%d passed, %d failed, %d skipped\n", p, f, s; exit f || !p }' $(TESTS:=.result) /dev/null
else
check:
	$(error the tests need the Check library: run 'make deps check')
endif

# The unit tests, and the end-to-end tests that lean hardest on the commands. Leaks are not looked
# for: commands and tests are short-lived and leave memory to exit.
SANITIZED_TESTS += unit/ e2e/cases
sanitized-programs check-sanitized:
	$QASAN_OPTIONS=detect_leaks=0 $(MAKE) $(if $(filter check-%,$@),check,test-programs) \
	  T='$(or $T,$(SANITIZED_TESTS))' BUILD=$(BUILD)/sanitized SANITIZE=address,undefined CFLAGS='-O1 -g'

# One at a time, whatever -j says.
bench: all $(BENCHES)
	$Qfor bench in $(BENCHES); do $$bench || exit; done

include test/lint.mk
