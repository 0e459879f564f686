# Only `make fuzz` builds it, with clang and libFuzzer. The target is always there for clang-tidy.
add_executable(fuzz_readers EXCLUDE_FROM_ALL readers.cpp ${PROJECT_SOURCE_DIR}/src/driver/npy.cpp)
target_include_directories(fuzz_readers PRIVATE ${PROJECT_BINARY_DIR}/include/wavekiln_driver)
target_link_libraries(fuzz_readers PRIVATE wavekiln_amdgpu_object wavekiln_fir wavekiln_llvm
                      wavekiln_spirv_import wavekiln_spirv_text)
target_link_options(fuzz_readers PRIVATE -fsanitize=fuzzer)
