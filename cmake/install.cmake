include(CMakePackageConfigHelpers)

set(destination ${CMAKE_INSTALL_DATADIR}/cmake/lvq)
write_basic_package_version_file(lvq-config-version.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)

install(DIRECTORY include/lvq TYPE INCLUDE)
install(TARGETS lvq_lvq EXPORT lvq-targets)
install(EXPORT lvq-targets NAMESPACE lvq:: DESTINATION ${destination})
install(FILES cmake/lvq-config.cmake cmake/lvq-dependencies.cmake ${PROJECT_BINARY_DIR}/lvq-config-version.cmake
        DESTINATION ${destination})
install(FILES LICENSE TYPE DOC)
