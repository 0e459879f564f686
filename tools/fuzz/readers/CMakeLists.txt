# Only `make fuzz` builds it, with clang and libFuzzer. The target is always there for clang-tidy.
add_executable(fuzz_readers EXCLUDE_FROM_ALL readers.cpp)
target_link_libraries(fuzz_readers PRIVATE wavekiln_driver)
target_link_options(fuzz_readers PRIVATE -fsanitize=fuzzer -static-libsan)
