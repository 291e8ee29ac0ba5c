find_package(benchmark REQUIRED)

add_executable(lvq_benchmarks kernel.cpp models.cpp limits.cpp)
set_target_properties(lvq_benchmarks PROPERTIES OUTPUT_NAME lvq-benchmarks UNITY_BUILD ON
                                                RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_link_libraries(lvq_benchmarks PRIVATE lvq::io lvq::compiled lvq_warnings benchmark::benchmark_main)

add_executable(lvq_faithfulness EXCLUDE_FROM_ALL faithfulness.cpp)
set_target_properties(lvq_faithfulness PROPERTIES OUTPUT_NAME lvq-faithfulness RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_link_libraries(lvq_faithfulness PRIVATE lvq::io lvq::compiled lvq_warnings)
add_executable(lvq_series_benchmark EXCLUDE_FROM_ALL series_timer.cpp)
set_target_properties(lvq_series_benchmark PROPERTIES OUTPUT_NAME lvq-series-timer
                                                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_link_libraries(lvq_series_benchmark PRIVATE lvq::io lvq::compiled lvq_warnings)
