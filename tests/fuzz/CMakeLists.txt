add_executable(fuzz_parsers parsers.cpp)
target_include_directories(fuzz_parsers PRIVATE ${PROJECT_SOURCE_DIR}/formats/src
                                                ${PROJECT_SOURCE_DIR}/api/src)
target_link_libraries(fuzz_parsers PRIVATE unichain::api)
target_link_options(fuzz_parsers PRIVATE -fsanitize=fuzzer)
unichain_compile_options(fuzz_parsers)
