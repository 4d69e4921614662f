# The generator of large profiles, in test/support, writes the format.
$(OBJ)/test_support.a: $(call objects,runtime/format/format.c runtime/format/writer.c)
