PRODUCTS += $(PARTS)/counting.so
COUNTING_SOURCES := $(if $(filter x86_64%,$(shell $(CC) -dumpmachine)),\
	$(filter-out %/absent.c,$(wildcard runtime/counting/*.c runtime/x86/*.c)),runtime/counting/absent.c)
$(PARTS)/counting.so: $(call objects,$(COUNTING_SOURCES))
