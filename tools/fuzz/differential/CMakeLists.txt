add_executable(differential accesses.cpp code.cpp control_flow.cpp host.cpp judges.cpp main.cpp
                            operands.cpp operations.cpp program.cpp)
target_compile_options(differential PRIVATE -O1)
target_link_libraries(differential PRIVATE wavekiln_driver)
