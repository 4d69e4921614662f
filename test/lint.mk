# test/cases holds other people's habits on purpose, so it is neither formatted nor linted.
project_files = $(sort $(foreach name,$1,$(shell find $(wildcard $(FOLDERS)) -name '$(name)' \
	-not -path 'test/cases/*' -not -path '*/node_modules/*')))
C_FILES = $(call project_files,*.c *.h *.cpp *.hpp)
SHELL_FILES = configure $(wildcard .ci/run) $(call project_files,*.sh *.bash)

# What was compiled is linted, with the flags that its folder adds to LINT_FLAGS.
TIDY_FILES = $(wildcard $(patsubst $(OBJ)/%.o,%.c,$(shell find $(OBJ) -name '*.o')))

# What each folder may include from outside itself; doc/architecture.md has the same table.
MAY_USE_wrappers := instrumentor/ runtime/format/
MAY_USE_instrumentor := runtime/probe/ runtime/select/
MAY_USE_analysis := runtime/format/ runtime/names/ runtime/x86/ instrumentor/support/
MAY_USE_stubs := runtime/include/
LAYERS := $(filter-out doc test,$(FOLDERS))

# A module is a C file with its header. tsort fails on a circle among them, and lists its members.
lint-circles:
	$Qgrep -rE --include='*.[ch]' '^#include "[a-z]+/' $(LAYERS) | \
	sed -E 's/\.[ch]:#include "([^"]*)\.h".*/ \1/' | tsort >/dev/null

.PHONY: lint-tidy lint-layout lint-circles
lint-layout:
	$Q! { $(foreach folder,$(LAYERS),grep -rnE '#include "($(subst $() ,|,$(FOLDERS)))/' $(folder) | \
	  grep -v $(patsubst %,-e '#include "%',$(folder)/ $(MAY_USE_$(folder)));) } | \
	  sed 's/$$/ is outside what this folder may use/' | grep .

lint: lint-layout lint-circles test-programs $(LINT_TARGETS)
	clang-format --dry-run --Werror $(C_FILES)
	shellcheck $(SHELL_FILES)
	$Q$(MAKE) lint-tidy

ifneq ($(filter lint-tidy,$(MAKECMDGOALS)),)
lint-tidy: $(patsubst %.c,$(OBJ)/%.tidy,$(foreach file,$(TIDY_FILES),$(if $(call is_chosen,$(file)),$(file))))
endif
$(OBJ)/%.tidy: %.c $(OBJ)/%.o .clang-tidy
	$(call say,TIDY)
	$Qclang-tidy --quiet $< -- $(COMMON_FLAGS) $(LINT_FLAGS) $(TEST_FLAGS) >$@.log 2>&1 || { cat $@.log; exit 1; }
	$Qtouch $@

format:
	clang-format -i $(C_FILES)
