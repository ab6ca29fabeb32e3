# Commands that install what they need first. They build in a second make, since the first has
# looked for libraries before they were there.
.PHONY: deps deb demo demo-cluster stop test lint compile-flags fuzz bench bench-compile bench-shards soak

BUILD = $(MAKE) -s --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

deps:
	@scripts/deps build server

deb:
	@scripts/deps build package
	+@$(BUILD) all
	@scripts/build-debs

demo: deps
	+@$(BUILD) all generator
	@scripts/demo

demo-cluster: deps
	+@$(BUILD) all generator
	@scripts/demo-cluster

stop:
	@for name in demo cluster cluster1 cluster2 cluster3; do scripts/server stop $$name; done

# SUITES= names some of: unit regress isolation tap e2e.
test:
	@scripts/deps build server test
	+@$(BUILD) all generator unit-tests
	@python3 scripts/run_tests.py --unit-folder $(OUT)/test $(SUITES)

lint:
	@scripts/deps build lint
	@scripts/lint

# Flags that compile any C file.
compile-flags:
	@echo $(PROGRAM_CPPFLAGS) -isystem $(shell $(PG_CONFIG) --includedir-server) -std=gnu11

# Runs each of TARGETS for FUZZ_SECONDS. At 0 it only replays the inputs in test/fuzz/seeds/NAME.
TARGETS ?= $(notdir $(FUZZERS))
FUZZ_SECONDS ?= 30
fuzz:
	@scripts/deps build fuzz
	+@$(BUILD) fuzzers CC=clang-14 SANITIZE=fuzzer-no-link,address,undefined WERROR=
	@set -e; for name in $(TARGETS); do \
		mkdir -p build/fuzz/corpus/$$name; \
		build/fuzz/fuzzers/$$name -verbosity=0 -artifact_prefix=build/fuzz/$$name- \
			$(if $(filter 0,$(FUZZ_SECONDS)),-runs=0,-max_total_time=$(FUZZ_SECONDS)) \
			build/fuzz/corpus/$$name $$(find test/fuzz -path "*/seeds/$$name" -type d); \
	done

# docs/benchmark.md describes these variables.
bench_option = $(if $($1),--$2 '$($1)')
bench:
	@scripts/deps build server bench
	+@$(BUILD) all generator
	@python3 -m bench.harness $(call bench_option,SIZE,size) $(call bench_option,DATA,data) \
		$(call bench_option,DATASET,dataset) $(call bench_option,QUERIES,queries) \
		$(call bench_option,ONLY,only) $(call bench_option,ENGINES,engines) \
		$(call bench_option,PHASES,phases) $(call bench_option,RUNS,runs) \
		$(call bench_option,CLIENTS,clients) $(call bench_option,KEEP,keep) \
		$(call bench_option,SETTINGS,settings) $(call bench_option,REPORT,report) \
		$(call bench_option,LOAD_ONLY,load-only) $(call bench_option,PATIENCE,patience) \
		$(call bench_option,RELOAD,reload)

# The plugins that read the data before they compile are left out.
bench-compile:
	@scripts/deps build
	+@$(BUILD) build/bin/time-compiler
	@mkdir -p $(or $(REPORT),build/bench)
	@build/bin/time-compiler bench/schema.kql \
		$$(grep -LE 'evaluate (pivot|bag_unpack)' bench/queries/*.kql bench/queries/*/*.kql) \
		> $(or $(REPORT),build/bench)/report.md
	@tail -n 2 $(or $(REPORT),build/bench)/report.md

soak:
	@scripts/deps build server bench
	+@$(BUILD) all
	@python3 -m bench.harness.soak $(call bench_option,MINUTES,minutes) \
		$(call bench_option,SETTINGS,settings) $(call bench_option,REPORT,report)

bench-shards:
	@scripts/deps build server
	+@$(BUILD) all generator
	@python3 -m bench.harness.shards $(call bench_option,SIZE,size) $(call bench_option,ONLY,only) \
		$(call bench_option,REPORT,report)
