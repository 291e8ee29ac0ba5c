// libFuzzer target: any input gives a table or an lvq::Error. Checksums would stop changes at the archive, so
// the input is unpacked: lines that are in turn a member's name and its content.

#include "lvq/io/formats/xlsx.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  std::string packed(40 * size + 1000, '\0');
  std::size_t used = 0;
  archive* const zip = archive_write_new();
  archive_write_set_format_zip(zip);
  archive_write_zip_set_compression_store(zip);
  archive_write_set_bytes_in_last_block(zip, 1);
  archive_write_open_memory(zip, packed.data(), packed.size(), &used);
  lvq::io::detail::Lines lines{{reinterpret_cast<const char*>(data), size}};
  for (std::string_view name, content;
       lines.number < 20 && lines.next(name) && lines.next(content) && !name.empty() && name[0] != 0;) {
    archive_entry* const entry = archive_entry_new();
    archive_entry_set_pathname(entry, std::string(name).c_str());
    archive_entry_set_filetype(entry, AE_IFREG);
    if (archive_write_header(zip, entry) == ARCHIVE_OK)
      archive_write_data(zip, content.data(), content.size());
    archive_entry_free(entry);
  }
  archive_write_free(zip);
  lvq::io::detail::xlsx_table({packed.data(), used}, "input", {.max_bytes = 1 << 20});
  return 0;
} catch (const lvq::Error&) {
  return 0;
}
