RUNTIME_SOURCES += runtime/ranks/ranks.c
$(BUILD)/test/unit/runtime_ranks_test: $(call objects,runtime/ranks/ranks.c runtime/format/rank_list.c)
