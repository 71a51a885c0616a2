# The front door to CMake. Each target first installs the Debian packages that it lacks (scripts/packages.txt).
CONFIGURE = cmake -S . -B build -G Ninja --log-level=WARNING

PREFIX = /usr/local
# What tests and benchmarks record stays out of the user's history.
export XDG_STATE_HOME = $(CURDIR)/build/state

.PHONY: all install package test-package with-tests test test-cuda demo bench fuzz sanitize sanitize-units stress suites lint clean

all:
	@scripts/install-packages build page
	@test -f build/build.ninja || $(CONFIGURE) -DBUILD_TESTING=OFF
	@test ! -f build/web/tools-missing || $(CONFIGURE)
	@cmake --build build

install: all
	@cmake --install build --prefix '$(patsubst ~/%,$(HOME)/%,$(PREFIX))' >/dev/null
	@echo 'Installed in $(DESTDIR)$(PREFIX)'

# A .deb, a tarball and the Julia package, in build/packages. ARTIFACT_URL is where that will fetch the tarball from.
package: all
	@scripts/install-packages package
	@packaging/deb build/packages
	@packaging/tarball build/packages
	@packaging/julia-package build/packages "$$ARTIFACT_URL"

test-package: with-tests package
	@LINECOST_TEST_JULIAS="$$(scripts/find-julias)" PYTHONPATH=tests/cli python3 -B tests/packaging/packages.py -v
	@LINECOST_TEST_JULIAS="$$(scripts/find-julias)" PYTHONPATH=tests/cli \
	    scripts/offline python3 -B tests/packaging/julia_package.py -v

with-tests:
	@scripts/install-packages build page test
	@scripts/npm-install test
	@$(CONFIGURE) -DBUILD_TESTING=ON
	@cmake --build build

# make test ONLY=store runs the tests whose names match.
test: with-tests
	@LINECOST_TEST_JULIAS="$$(scripts/find-julias)" && export LINECOST_TEST_JULIAS && \
	    ctest --test-dir build --output-on-failure --no-tests=error --parallel "$$(nproc)" -R '$(or $(ONLY),.)'

# Building needs nvcc. With a copy of build/, the last command needs only a GPU and its driver.
CUDA_HOME ?= /usr/local/cuda
test-cuda: all build/cuda/real_launches
	@PYTHONPATH=tests/cli python3 -B tests/cli/events/cuda_test.py -v

build/cuda/real_launches: tests/workloads/gpu/real_launches.cu
	@mkdir -p $(@D)
	@cp -L $(firstword $(wildcard $(CUDA_HOME)/lib64/libcupti.so $(CUDA_HOME)/extras/CUPTI/lib64/libcupti.so)) $(@D)
	@$(CUDA_HOME)/bin/nvcc -O2 -g -o $@ $<

demo: all
	@scripts/demo

# make bench ONLY='overhead latency' runs the benchmarks of those names.
bench: with-tests
	@LINECOST_TEST_JULIAS="$$(scripts/find-julias)" python3 -B bench/run.py $(ONLY)

# make fuzz FUZZ_SECONDS=600 ONLY=callgrind fuzzes that reader for that long. The default is each, for 30 seconds.
fuzz: with-tests
	@scripts/install-packages fuzz
	@scripts/fuzz $(or $(FUZZ_SECONDS),30) $(ONLY)

sanitize: with-tests
	@LINECOST_TEST_JULIAS="$$(scripts/find-julias)" scripts/sanitize '$(ONLY)'

sanitize-units: with-tests
	@scripts/sanitize --units

# make stress FIRST=417 RUNS=1 repeats that run.
stress: with-tests
	@cmake --build build --target workload_turmoil workload_static_turmoil workload_thread_sanitizer workload_goroutines
	@LINECOST_TEST_JULIAS="$$(scripts/find-julias)" PYTHONPATH=tests/cli \
	    scripts/offline python3 -B tests/stress/stress.py $(or $(RUNS),1000) $(FIRST)

suites: with-tests
	@scripts/install-packages suites
	@LINECOST_TEST_JULIAS="$$(scripts/find-julias)" PYTHONPATH=tests/cli python3 -B tests/suites/suites.py '$(ONLY)'

lint: with-tests
	@scripts/install-packages lint
	@scripts/lint
	@scripts/lint-web
	@scripts/lint-scripts

clean:
	rm -rf build
