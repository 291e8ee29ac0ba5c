#pragma once

// Whole files as bytes: read_file, write_file, check_writable and is_standard_output. The name "-" means
// standard input or output. They throw FileError, with the file's name and the system's reason.

#include "lvq/io/read_file.hpp"
#include "lvq/io/write_file.hpp"
