#pragma once

// Image files as samples: a folder with a subfolder per class, or a table of paths and labels.

#include "lvq/io/formats/image_scaling.hpp"
#include "lvq/io/table/reader.hpp"

namespace lvq::io::detail {

/// Gives image i's bytes, and its name for messages.
using ImageBytes = FunctionRef<std::string(Index, std::string&)>;

/// The model's shape; else the user's size, or the one that all images have, in colour if any image is.
inline ImageShape common_shape(Index count, ImageBytes read, const std::vector<Index>& size,
                               const Schema* schema) {
  ImageShape shape = {size.empty() ? 0 : size[0], size.empty() ? 0 : size[size.size() > 1 ? 1 : 0],
                      size.size() == 3 ? size[2] : 0};
  if (schema != nullptr && !schema->image.empty()) {
    const ImageShape& wanted = schema->image;
    if (shape.channels == 0) shape.channels = wanted.channels;
    require(size.empty() || shape == wanted, "`size` is ", shape, ", but the model takes ", wanted);
    require<DataError>(wanted.channels == 1 || wanted.channels == 3, "the model takes ", wanted,
                       ", but image files have 1 or 3 channels");
    return wanted;
  }
  if (shape.channels > 0) return shape;
  List<ImageShape> shapes(count);
  parallel_for(count, 16, [&](Index begin, Index end) {
    std::string name;
    for (Index i = begin; i < end; ++i) {
      const std::string bytes = read(i, name);
      shapes[i] = ImageFile(bytes, name).shape();
    }
  });
  if (size.empty()) shape = shapes[0];
  for (Index i = 0; i < count; ++i) {
    shape.channels = std::max(shape.channels, shapes[i].channels);
    if (!size.empty() || (shapes[i].height == shape.height && shapes[i].width == shape.width)) continue;
    std::string name, first;
    read(i, name), read(0, first);
    fail<DataError>(name, " has ", shapes[i].height, " x ", shapes[i].width, " pixels, but ", first, " has ",
                    shape.height, " x ", shape.width, "; give a `size` to scale them to");
  }
  return shape;
}

/// Decodes the images in parallel. Of several damaged ones, the first is named.
template <class T>
void decode_images(Dataset<T>& data, Index count, ImageBytes read, std::string_view set,
                   const ReadOptions& options, const Schema* schema) {
  const ImageShape shape = data.image = common_shape(count, read, options.size, schema);
  require_width(schema, shape.size(), "features", set);
  require<FileError>(
      static_cast<std::size_t>(shape.size()) <= options.max_bytes / static_cast<std::size_t>(count), set,
      ": ", counted(count, "image"), " of ", shape, " take more than the limit of ", options.max_bytes,
      " bytes; give a smaller `size`, or raise `max_bytes`");
  const auto pixels = std::make_shared<List<unsigned char>>(count * shape.size());
  parallel_for(count, 4, [&](Index begin, Index end) {
    std::string name;
    for (Index i = begin; i < end; ++i) {
      const std::string bytes = read(i, name);
      scale_image(ImageFile(bytes, name).decode(shape.channels), shape, pixels->data() + i * shape.size());
    }
  });
  if (options.compact) {
    data.stored = {pixels->data(), count, shape.size(), Storage::uint8, 255, pixels};
  } else {
    data.x = Eigen::Map<const Matrix<unsigned char>>(pixels->data(), count, shape.size()).cast<T>() / T{255};
  }
}

/// Tables from Windows have backslashes.
inline fs::path image_path(const fs::path& base, std::string name) {
  std::replace(name.begin(), name.end(), '\\', '/');
  return base / path_of(name);
}

/// The files are named by the first identifier, from `base` on.
template <class T>
void load_images(Dataset<T>& data, const fs::path& base, std::string_view set, const ReadOptions& options,
                 const Schema* schema) {
  const std::vector<std::string>& names = data.identifiers[0].cells;
  const auto read = [&](Index i, std::string& name) {
    const fs::path path = image_path(base, names.data()[i]);
    name = utf8_of(path);
    std::error_code absent;
    require<FileError>(fs::is_regular_file(path, absent), set, " names the image ", shown(names.data()[i]),
                       ", but there is no file ", name);
    return read_bytes(path, size_limit(options));
  };
  decode_images(data, std::ssize(names), read, set, options, schema);
}

/// Sorted, and without hidden files and what macOS adds to archives.
inline List<fs::directory_entry> entries_of(const fs::path& folder) {
  List<fs::directory_entry> entries;
  std::error_code error;
  for (fs::directory_iterator at(folder, error), end; !error && at != end; at.increment(error)) {
    const std::string name = utf8_of(at->path().filename());
    if (!name.starts_with('.') && name != "__MACOSX") entries.push_back(*at);
  }
  if (error) fail<FileError>("cannot read ", utf8_of(folder), ": ", error.message());
  std::sort(entries.begin(), entries.end(),
            [](const auto& a, const auto& b) { return a.path().native() < b.path().native(); });
  return entries;
}

/// Links to folders are followed only for the classes themselves, so that no loop is possible.
inline void list_files(const fs::path& folder, const std::string& prefix, List<std::string>& images,
                       List<std::string>& others) {
  for (const fs::directory_entry& entry : entries_of(folder)) {
    const std::string name = prefix + utf8_of(entry.path().filename());
    std::error_code ignored;
    if (entry.is_directory(ignored) && (prefix.empty() || !entry.is_symlink(ignored))) {
      list_files(entry.path(), name + '/', images, others);
    } else {
      (is_image_name(name) ? images : others).push_back(name);
    }
  }
}

template <class T>
Dataset<T> read_image_folder(const fs::path& folder, const ReadOptions& options, const Schema* schema) {
  const std::string name = utf8_of(folder);
  List<std::string> images, others, labels;
  list_files(folder, "", images, others);
  require<DataError>(!images.empty(), name, " is a folder without PNG, JPEG or PPM files");
  for (const std::string& image : images)
    labels.push_back(image.find('/') == npos ? "" : image.substr(0, image.find('/')));
  const Words classes = collect_words(labels);
  const auto all_among = [&](std::string_view list) {
    return std::all_of(classes.distinct.begin(), classes.distinct.end(), [&](const Word& word) {
      return word.cell.raw.empty() || is_among(folded(word.cell.raw), list);
    });
  };
  require<DataError>(schema != nullptr || !all_among(""), name,
                     " has no subfolders; put the images of each class into one of its own");
  require<DataError>(!reads_labels(schema) || all_among("") ||
                         !all_among("train training test testing val valid validation"),
                     name, " holds the parts of a data set, not classes; name one of its subfolders");
  Dataset<T> data;
  set_classes(
      data, classes, schema, [&](Index i) { return concat(name, '/', images[i]); }, true);
  data.identifiers.push_back({"file", std::move(images)});
  leave_out_unlabelled(data);
  if (!others.empty())
    data.remarks.push_back(concat("Skipped ", counted(others.size(), "file"), " of other formats, such as ",
                                  shown(others[0]), '.'));
  load_images(data, folder, name, options, schema);
  return data;
}

/// Where a table's image files are, if it is a list of them.
struct ImageList {
  Index column = -1;
  fs::path base;

  /// A table of measurements may name the images that they come from. So unless the user or the model asks
  /// for images, the files must be there, and beside the label the other columns may only describe them.
  ImageList(const Table& table, const fs::path& file, const ReadOptions& options, const Schema* schema) {
    const auto rows = table.first_rows();
    if (rows.empty()) return;
    const auto names_images = [&](Index j) {
      return std::all_of(rows.begin(), rows.end(), [j](const Row& row) { return is_image_name(row[j]); });
    };
    const List<Index> all = indices(table.columns());
    if (std::none_of(all.begin(), all.end(), names_images) || (schema != nullptr && schema->image.empty()))
      return;
    const Columns columns(table.header, options, nullptr);
    Index others = columns.label < 0 && options.labels.empty() ? -1 : 0;
    for (const Index j : columns.with(Role::open)) {
      if (column < 0 && names_images(j)) {
        column = j;
      } else {
        others += Index{!ColumnName(table.header[j]).describes_image_file() &&
                        !has_identifier_name(table, j) && !is_row_index(table, j)};
      }
    }
    if (column < 0) return;
    const bool found = find_base(file.parent_path(), rows[0].cells[column].text());
    const bool wanted = schema != nullptr || !options.size.empty() ||
                        ((found ? others <= 0 : table.columns() <= 2) && options.keep.empty());
    if (!wanted) column = -1;
  }

 private:
  /// The table's folder, or else its only subfolder that has the file, or else the current folder.
  bool find_base(const fs::path& folder, const std::string& first) {
    std::error_code absent;
    const auto has_file = [&](const fs::path& place) {
      return fs::is_regular_file(image_path(place, first), absent);
    };
    if (has_file(base = folder)) return true;
    List<fs::path> places;
    for (fs::directory_iterator at(folder.empty() ? "." : folder, absent), end; at != end;
         at.increment(absent)) {
      if (has_file(at->path())) places.push_back(at->path());
    }
    if (places.empty() && has_file("")) places.emplace_back();
    if (places.size() == 1) base = places[0];
    return places.size() == 1;
  }
};

}  // namespace lvq::io::detail
