# Targets: all, demo, check, check-sanitized, check-gpu, lint, format, bench, deps, install,
# uninstall, dist, clean, distclean.
# Each folder describes itself in a rules.mk; build/ is laid out like an installed tree.
VERSION := 0.1.0
BUILD := build

ifneq ($(filter deps,$(MAKECMDGOALS)),)
# The other goals depend on what configure finds, so they wait for the packages in a second make.
-include config.mk
PACKAGES := gcc g++ gfortran pkg-config libclang-dev mpich libmpich-dev libpapi-dev libdw-dev \
	libzstd-dev zlib1g-dev libotf2-trace-dev libcapstone-dev libjansson-dev libexpat1-dev check \
	$(shell cat $(wildcard test/packages/*.txt) /dev/null) $(EXTRA_PACKAGES)
MISSING = $(filter-out $(shell dpkg-query -Wf '$${db:Status-Status}=$${Package}\n' | \
	sed -n 's/^installed=//p'),$(sort $(PACKAGES)))
APT = $(if $(filter 0,$(shell id -u)),,sudo) env DEBIAN_FRONTEND=noninteractive apt-get -qq
LATER := $(filter-out deps,$(MAKECMDGOALS))

.PHONY: deps $(LATER)
deps:
	$(if $(MISSING),$(APT) update && $(APT) install -y --no-install-recommends $(MISSING))
	./configure $(CONFIGURE_ARGUMENTS)
	$(if $(LATER),$(MAKE) $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc)) $(LATER))
$(LATER): deps ; @:
else

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.PRECIOUS: $(BUILD)/obj/%.o
MAKEFLAGS += --no-builtin-rules --no-print-directory

ifeq ($(filter clean distclean,$(MAKECMDGOALS)),)
include config.mk
endif
config.mk: configure
	./configure $(CONFIGURE_ARGUMENTS) && touch $@

OBJ := $(BUILD)/obj
GENERATED := $(BUILD)/generated
LIBEXEC := $(BUILD)/libexec/prof
PARTS := $(BUILD)/lib/prof

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 \
	-Wundef -Wvla -Wwrite-strings $(if $(WERROR),-Werror)
COMMON_FLAGS = -std=gnu11 -D_GNU_SOURCE -I. -I$(GENERATED) $(WARNINGS)
# SANITIZE applies to the commands and the tests; RUNTIME_SANITIZE to the runtime.
SANITIZER_FLAGS = $(if $1,-fsanitize=$1 -fno-sanitize-recover=all -fno-omit-frame-pointer)
FOLDER_FLAGS = $(call SANITIZER_FLAGS,$(SANITIZE))

# V=1 shows the commands.
say = @$(if $V,,echo '  $1 $@';) mkdir -p $(@D)
Q := $(if $V,,@)
objects = $(patsubst %.c,$(OBJ)/%.o,$1)
LINK = $(CC) $(CFLAGS) $(LDFLAGS) $(FOLDER_FLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^)

# What the rules.mk files add to: things to build, and headers to generate before any compile.
PRODUCTS :=
GENERATED_HEADERS := $(GENERATED)/config.h
FOLDERS := runtime instrumentor wrappers analysis stubs doc test
include $(foreach folder,$(FOLDERS),$(wildcard $(folder)/*/rules.mk $(folder)/rules.mk))

.PHONY: all clean distclean
all: $(PRODUCTS)

FEATURES := CLANG MPI PAPI ELFUTILS ZSTD EXPAT OTF2 CAPSTONE CUPTI OPENCL SHMEM
$(GENERATED)/config.h: config.mk Makefile
	$(call say,GEN)
	$Q{ printf '#define PROF_VERSION "%s"\n' '$(VERSION)'; \
	  printf '#define CONFIGURED_%s "%s"\n' $(foreach v,CC CXX FC MPICC MPICXX MPIFC MPIEXEC OSHCC,$v '$($v)'); \
	  printf '#define HAVE_%s %s\n' $(foreach f,$(FEATURES),$f $(or $(HAVE_$f),0)); } >$@

# An object that needs a library's headers sets EXTRA_FLAGS for itself.
$(OBJ)/%.o: %.c config.mk | $(GENERATED_HEADERS)
	$(call say,CC)
	$Q$(CC) $(COMMON_FLAGS) $(CFLAGS) $(FOLDER_FLAGS) $(EXTRA_FLAGS) -MMD -MP -c -o $@ $<

$(OBJ)/%.a:
	$(call say,AR)
	$Qrm -f $@ && $(AR) rcs $@ $^

clean:
	rm -rf $(BUILD)
distclean: clean
	rm -f config.mk

-include $(shell find $(OBJ) -name '*.d' 2>/dev/null)
endif
