find_package(benchmark REQUIRED)

# They are built on request: cmake --build build --target NAME.
function(lvq_add_benchmark target name)
  add_executable(${target} EXCLUDE_FROM_ALL ${ARGN})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} UNITY_BUILD ON
                                             RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  target_link_libraries(${target} PRIVATE lvq::io lvq::compiled lvq_warnings)
endfunction()

lvq_add_benchmark(lvq_benchmarks lvq-benchmarks kernel.cpp models.cpp limits.cpp)
target_link_libraries(lvq_benchmarks PRIVATE benchmark::benchmark_main)
lvq_add_benchmark(lvq_coverage lvq-coverage coverage.cpp)
lvq_add_benchmark(lvq_faithfulness lvq-faithfulness faithfulness.cpp)
lvq_add_benchmark(lvq_series_benchmark lvq-series-timer series_timer.cpp)
