ifdef HAVE_ZSTD
PRODUCTS += $(PARTS)/trace.so
$(PARTS)/trace.so: $(call objects,$(wildcard runtime/trace/*.c))
$(PARTS)/trace.so: private PART_LIBS = $(ZSTD_LIBS)
$(OBJ)/runtime/trace/%.o: private EXTRA_FLAGS = $(ZSTD_CFLAGS) -fvisibility=hidden
endif
