include(CMakePackageConfigHelpers)

set(destination ${CMAKE_INSTALL_DATADIR}/cmake/lvq)
write_basic_package_version_file(lvq-config-version.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
cmake_path(ABSOLUTE_PATH destination BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE full_destination)
file(RELATIVE_PATH library_folder ${full_destination} ${CMAKE_INSTALL_FULL_LIBDIR})
configure_file(cmake/lvq-config.cmake.in lvq-config.cmake @ONLY)

install(DIRECTORY include/lvq TYPE INCLUDE)
install(TARGETS lvq_lvq EXPORT lvq-targets)
install(EXPORT lvq-targets NAMESPACE lvq:: DESTINATION ${destination})
install(FILES cmake/lvq-dependencies.cmake cmake/lvq-compiled.cmake ${PROJECT_BINARY_DIR}/lvq-config.cmake
              ${PROJECT_BINARY_DIR}/lvq-config-version.cmake DESTINATION ${destination})
install(DIRECTORY src DESTINATION ${destination})
install(FILES LICENSE TYPE DOC)

# These two are installed where they were built. A library left from an earlier release would not match the headers.
install(CODE "file(REMOVE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_LIBDIR}/$<TARGET_FILE_NAME:lvq_compiled>\")")
install(FILES $<TARGET_FILE:lvq_compiled> TYPE LIB OPTIONAL)
if(TARGET lvq_program)
  install(TARGETS lvq_program OPTIONAL)
endif()
