# Programs that run outside the server: the commands, the generator and the unit tests.
# SANITIZE=address,undefined builds them, instrumented, into a folder of their own.
include mk/libraries.mk

OUT := build$(if $(findstring fuzzer,$(SANITIZE)),/fuzz,$(if $(SANITIZE),/sanitized))
CFLAGS ?= $(if $(SANITIZE),-O1,-O2) -g
# The server's folder comes last, as it may have an iconv.h that does not fit the system's libc.
PROGRAM_CPPFLAGS = -Isrc -Ikql2sql -I. -idirafter $(shell $(PG_CONFIG) --includedir) $(LIBRARY_DEFINES)
PROGRAM_CFLAGS = -std=gnu11 -Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers \
	-Wmissing-prototypes -fwrapv -fno-strict-aliasing $(if $(WERROR),-Werror) \
	$(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all) $(CFLAGS)

objects_in = $(patsubst %.c,$(OUT)/obj/%.o,$(if $(wildcard $1),$(shell find $(wildcard $1) -name '*.c')))
link = mkdir -p $(@D) && $(CC) $(PROGRAM_CFLAGS) $(LDFLAGS) -o $@ $^ -Wl,--as-needed $(CORE_LIBRARIES)

$(OUT)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(PROGRAM_CPPFLAGS) $(CPPFLAGS) $(PROGRAM_CFLAGS) -MMD -MP -c -o $@ $<

PURE_LIBRARY = $(OUT)/libkql2sql.a
$(PURE_LIBRARY): $(call objects_in,src/core src/ingest kql2sql/compiler kql2sql/builtins)
	rm -f $@ && $(AR) rcs $@ $^

# Each folder of kql2sql/cli but common/ is one command.
COMMANDS = $(addprefix $(OUT)/bin/,$(filter-out common,$(notdir $(wildcard kql2sql/cli/*))))
.SECONDEXPANSION:
$(COMMANDS): $(OUT)/bin/%: $$(call objects_in,kql2sql/cli/$$* kql2sql/cli/common) $(PURE_LIBRARY)
	$(link) -L$(shell $(PG_CONFIG) --libdir) -lpq -ledit

GENERATOR = $(OUT)/bin/generate-logs
$(GENERATOR): $(call objects_in,bench/generator) $(PURE_LIBRARY)
	$(link) -pthread

$(OUT)/bin/time-compiler: $(call objects_in,bench/compile) $(PURE_LIBRARY)
	$(link)

# Each test/unit/*_test.c is one cmocka program; test/unit/support/ is shared.
UNIT_TESTS = $(patsubst test/unit/%.c,$(OUT)/test/%,$(wildcard test/unit/*_test.c))
$(UNIT_TESTS): $(OUT)/test/%: $(OUT)/obj/test/unit/%.o $(call objects_in,test/unit/support) $(PURE_LIBRARY)
	$(link) -lcmocka

# Each test/fuzz/*.c is one libFuzzer program; `make fuzz` picks the compiler for them.
FUZZERS = $(patsubst test/fuzz/%.c,$(OUT)/fuzzers/%,$(wildcard test/fuzz/*.c))
$(FUZZERS): $(OUT)/fuzzers/%: $(OUT)/obj/test/fuzz/%.o $(call objects_in,test/unit/support) $(PURE_LIBRARY)
	$(link) -fsanitize=fuzzer -lcmocka

.PHONY: commands generator unit-tests fuzzers
commands: $(COMMANDS)
generator: $(GENERATOR)
unit-tests: $(UNIT_TESTS)
fuzzers: $(FUZZERS)

-include $(if $(wildcard $(OUT)/obj),$(shell find $(OUT)/obj -name '*.d'))
