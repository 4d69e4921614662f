PRODUCTS += $(PARTS)/io.so
$(PARTS)/io.so: $(call objects,$(wildcard runtime/io/*.c) runtime/interpose/rebind.c \
	runtime/interpose/callers.c)
