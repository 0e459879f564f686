# The project's commands. CMake does the building.
#
#   make          builds build/bin/wavekiln and build/lib/libwavekiln.so
#   make demo     compiles a kernel, runs it on the simulator and checks the result
#   make test     runs the unit, lit and Python tests
#   make piglit   runs piglit from llc's code, from ours, with forced spills, and as IR
#   make bench    times each path through each interface, draws the chart, then runs `quality`
#   make quality  measures the code against llc's
#   make piglit-linked  runs piglit from each clang's bitcode, linked with ROCm's libraries
#   make piglit-vulkan  runs piglit on the Vulkan device
#   make spirv-bench    measures both SPIR-V paths against ACO and our AMD back end
#   make fortran  runs GCC's Fortran tests through the FIR front end
#   make fortran-bench  measures that front end against Flang, tco and fir-opt
#   make fuzz     fuzzes each reader, and the whole compiler, for 15 minutes under sanitizers
#   make sanitize runs the tests under ASan and UBSan, and those with threads under TSan
#   make packages writes a .deb, a tarball and a wheel to build/packages
#   make offload-bench  times DO CONCURRENT on host threads and on any GPU
#   make lint     checks formatting, clang-tidy, flake8 and mypy
#   make format   formats the C and C++ files
#
# All but the first install the Debian packages that they need and that are missing.

BUILD ?= build
CORPUS ?= $(HOME)/.cache/wavekiln
# For piglit and bench: the processors, and the step between the modules that are taken.
TARGETS ?= gfx942 gfx1100
EVERY ?= 1
CLANGS ?= 14 16 19 22
SPILL_LIMITS ?= --max-vgprs 24 --max-sgprs 48

ALL_TARGETS := gfx600 gfx700 gfx803 gfx900 gfx90a gfx942 gfx950 gfx1010 gfx1030 gfx1100 gfx1201
BENCH_SETS := darktable clblast hip
LLVM := /usr/lib/llvm-22/bin
PYTHON := /usr/bin/python3
WAVEKILN := $(BUILD)/bin/wavekiln
INSTALL := tools/packages/install

tracked = $(wildcard $(shell git ls-files --cached --others --exclude-standard $(1)))
CXX_FILES = $(call tracked,'*.h' '*.c' '*.cpp')
PYTHON_FILES = $(call tracked,'*.py') $(shell git grep --untracked -l '^.!/.*python3$$' -- ':!*.py')

# Each command installs, then builds, then runs. Ninja is parallel by itself.
.NOTPARALLEL:
.PHONY: packages quality fuzz sanitize piglit-linked
.PHONY: all demo test piglit piglit-all piglit-vulkan spirv-bench bench fortran fortran-bench offload-bench lint format clean

all: $(BUILD)/build.ninja
	cmake --build $(BUILD)

$(BUILD)/build.ninja:
	cmake -S . -B $(BUILD) -G Ninja

packages-%:
	@$(INSTALL) build $(subst -, ,$*)

demo: packages-demo all
	$(PYTHON) examples/demo.py --wavekiln $(WAVEKILN)

test: packages-demo-test all
	cmake $(BUILD)
	cmake --build $(BUILD) --target unit_tests differential
	$(BUILD)/bin/unit_tests --gtest_brief=1
	$(LLVM)/lit --succinct --verbose --param build=$(BUILD) tests/lit
	WAVEKILN_BUILD=$(BUILD) $(PYTHON) -m pytest

.PRECIOUS: $(CORPUS)/%.built
$(CORPUS)/%.built:
	tools/corpus/build-corpus $(CORPUS) --mcpu $(*D) \
	    --set $(subst -clang, --unlinked ,$(subst -unoptimized, --unoptimized,$(*F)))
	touch $@

piglit: $(TARGETS:%=piglit-on-%)

piglit-all: $(ALL_TARGETS:%=piglit-on-%)

RUN_PIGLIT = tools/corpus/run-piglit $(CORPUS)/$*/piglit --target $* --wavekiln $(WAVEKILN) \
    --every $(EVERY) --set-aside tools/corpus/wrong-as-built.txt

piglit-on-%: packages-demo-test all $(CORPUS)/%/piglit.built
	$(RUN_PIGLIT) --compiler llc
	$(RUN_PIGLIT) --options='--verify'
	$(RUN_PIGLIT) --options='--verify $(SPILL_LIMITS)'
	$(RUN_PIGLIT) --device interp --set-aside tools/corpus/inline-assembly.txt

# Bitcode from each clang, linked with ROCm's device libraries by --link.
piglit-linked: $(foreach version,$(CLANGS),piglit-from-clang$(version))

piglit-from-%: packages-demo-test all $(CORPUS)/gfx1030/piglit-%.built
	tools/corpus/run-piglit $(CORPUS)/gfx1030/piglit-$* --target gfx1030 --wavekiln $(WAVEKILN) \
	    --every $(EVERY) --set-aside tools/corpus/wrong-as-built.txt \
	    --options='--verify --link /usr/lib/x86_64-linux-gnu/amdgcn/bitcode'

piglit-vulkan: packages-demo-test all $(CORPUS)/gfx1100/piglit.built
	tools/corpus/run-piglit $(CORPUS)/gfx1100/piglit --target gfx1100 --wavekiln $(WAVEKILN) \
	    --every $(EVERY) --device vulkan --set-aside tools/corpus/wrong-as-built.txt \
	    --set-aside tools/corpus/inline-assembly.txt --set-aside tools/corpus/not-on-vulkan.txt

spirv-bench: packages-demo-test all $(foreach set,$(BENCH_SETS),$(CORPUS)/gfx1100/$(set).built)
	tools/spirv/compile-speed $(addprefix $(CORPUS)/gfx1100/,$(BENCH_SETS)) --build $(BUILD)

bench: packages-demo-test-fortran-bench all $(CORPUS)/gfx1100/piglit-clang22.built \
    $(CORPUS)/gfx1100/opencv.built \
    $(foreach set,$(BENCH_SETS) piglit,$(CORPUS)/gfx1100/$(set).built $(CORPUS)/gfx1100/$(set)-unoptimized.built)
	tools/bench/time-paths $(CORPUS)/gfx1100 --build $(BUILD) --every $(EVERY) --chart docs/speed.svg
	tools/simulator/speed $(CORPUS)/gfx1100 --target gfx1100 --wavekiln $(WAVEKILN)
	tools/scaling/measure --wavekiln $(WAVEKILN)
	$(MAKE) quality

quality: $(TARGETS:%=quality-on-%)

quality-on-%: packages-demo-test all $(foreach set,$(BENCH_SETS),$(CORPUS)/%/$(set).built)
	tools/corpus/compare $(addprefix $(CORPUS)/$*/,$(BENCH_SETS)) --target $* \
	    --wavekiln $(WAVEKILN) --every $(EVERY)
	tools/corpus/run-kernels $(CORPUS)/$* --target $* --wavekiln $(WAVEKILN)

fortran: packages-test-fortran all
	tools/fortran/run-gcc-tests $(CORPUS) --wavekiln $(WAVEKILN) --every $(EVERY) \
	    --set-aside tools/fortran/failing.txt

offload-bench: packages-test-fortran all
	tools/fortran/offload-benchmark --wavekiln $(WAVEKILN) \
	    $(filter-out %/kernels.f90,$(wildcard examples/fortran/*.f90))

fortran-bench: packages-test-fortran all
	tools/fortran/benchmark programs examples/fortran/*.f90 --wavekiln $(WAVEKILN)
	tools/fortran/benchmark speed examples/fortran/*.f90 --wavekiln $(WAVEKILN)

# The first serves libFuzzer too. Each sanitizer is a shared library, which Python can load.
RUNTIME.address = $(shell $(LLVM)/clang++ -print-file-name=libclang_rt.asan-x86_64.so)
RUNTIME.thread = $(realpath $(shell $(CXX) -print-file-name=libtsan.so))
LINK.address = -shared-libsan -Wl,-rpath,$(dir $(RUNTIME.address))
SANITIZE.address = -DCMAKE_CXX_COMPILER=$(LLVM)/clang++ -DCMAKE_CXX_FLAGS='-O1 -gline-tables-only -w \
    -D_GLIBCXX_ASSERTIONS -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all' \
    -DCMAKE_EXE_LINKER_FLAGS='$(LINK.address)' -DCMAKE_SHARED_LINKER_FLAGS='$(LINK.address)'
SANITIZE.thread := -DCMAKE_CXX_FLAGS='-O1 -g1 -w -fsanitize=thread'

configure-%: packages-demo-test-fuzz
	cmake -S . -B build-$* -G Ninja -DCMAKE_BUILD_TYPE=None $(SANITIZE.$*)

fuzz: all configure-address
	cmake --build build-address --target fuzz_readers
	$(PYTHON) tools/fuzz/readers/fuzz-readers --wavekiln $(WAVEKILN) $(FUZZ_OPTIONS)

sanitize: sanitize-address sanitize-thread

# A finding must not pass for a refusal, which has status 1. Mesa leaks, and the program does not free
# what it ends with; tests/c/misuse.c checks the library for leaks.
sanitize-%: export ASAN_OPTIONS := exitcode=99:detect_leaks=0:allocator_may_return_null=1
sanitize-%: export UBSAN_OPTIONS := exitcode=99
sanitize-%: export TSAN_OPTIONS := exitcode=99:suppressions=$(CURDIR)/tools/sanitize/foreign.txt
# MPICH's transport would hook mmap, as the sanitizer does.
sanitize-%: export UCX_MEM_EVENTS := no
# The suites that start threads on purpose.
TESTS.thread := threads sim_groups c_api python_package hip offload fortran_driver

sanitize-%: configure-%
	cmake --build build-$* --target all unit_tests differential
	build-$*/bin/unit_tests --gtest_brief=1
	$(LLVM)/lit --succinct --verbose --param build=build-$* tests/lit
	COMPILER_PATH=$(CURDIR)/tools/sanitize WAVEKILN_BUILD=build-$* WAVEKILN_SANITIZER=$(RUNTIME.$*) \
	    LD_PRELOAD=$(RUNTIME.$*) $(PYTHON) -m pytest $(TESTS.$*:%=tests/python/test_%.py)

packages: packages-package all
	cpack --config $(BUILD)/CPackConfig.cmake
	$(PYTHON) python/wheel_backend.py $(BUILD) $(BUILD)/packages

lint: packages-demo-lint $(BUILD)/build.ninja
	cmake $(BUILD)
	@$(LLVM)/clang-format --dry-run --Werror $(CXX_FILES)
	@$(PYTHON) -m flake8 $(PYTHON_FILES)
	@$(PYTHON) -m mypy $(filter-out tests/%,$(PYTHON_FILES))
	$(LLVM)/run-clang-tidy -quiet -hide-progress -clang-tidy-binary $(LLVM)/clang-tidy -p $(BUILD)

format: packages-lint
	@$(LLVM)/clang-format -i $(CXX_FILES)

clean:
	rm -rf $(BUILD)
