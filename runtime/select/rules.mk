# The instrumentors read selection files with the same code.
SELECTION_SOURCES := $(filter-out %/part.c,$(wildcard runtime/select/*.c))
PRODUCTS += $(PARTS)/select.so
$(PARTS)/select.so: $(call objects,runtime/select/part.c $(SELECTION_SOURCES))
