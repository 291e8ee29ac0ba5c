#include "inputs.hpp"

#ifndef INCLUDE_STB_IMAGE_WRITE_H
#define STB_IMAGE_WRITE_STATIC
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_image_write.h>
#undef STB_IMAGE_WRITE_IMPLEMENTATION
#undef STB_IMAGE_WRITE_STATIC
#endif

namespace image_test {

namespace fs = std::filesystem;
using namespace std::string_literals;
using lvq::detail::concat;
using lvq::io::read_dataset;
using Names = std::vector<std::string>;

void append(void* out, void* data, int size) {
  static_cast<std::string*>(out)->append(static_cast<const char*>(data), static_cast<std::size_t>(size));
}

/// A square of one colour, with a byte of `pixel` per channel.
std::string image(const std::string& format, const std::string& pixel, int side = 2) {
  std::string values, bytes;
  for (int i = 0; i < side * side; ++i) values += pixel;
  const auto channels = static_cast<int>(pixel.size());
  if (format == "png") stbi_write_png_to_func(append, &bytes, side, side, channels, values.data(), 0);
  if (format == "jpg") stbi_write_jpg_to_func(append, &bytes, side, side, channels, values.data(), 100);
  return format == "ppm"
             ? concat(channels == 3 ? "P6" : "P5", "\n# note\n", side, ' ', side, "\n255\n", values)
             : bytes;
}

struct Folder : test::TemporaryDirectory {
  fs::path add(const std::string& name, const std::string& bytes) const {
    fs::path file = path() / lvq::io::detail::path_of(name);
    fs::create_directories(file.parent_path());
    lvq::io::write_file(file, bytes);
    return file;
  }
};

std::vector<int> first_pixel(const lvq::Dataset<float>& data, lvq::Index row) {
  std::vector<int> values;
  for (lvq::Index c = 0; c < data.image.channels; ++c)
    values.push_back(static_cast<int>(std::lround(255 * data.x(row, c))));
  return values;
}

TEST_CASE("A folder has a subfolder of images per class", "[io][image]") {
  const Folder folder;
  folder.add("cat/1.PNG", image("png", "\12\24\36"));
  folder.add("cat/more/2.ppm", image("ppm", "\50"));
  folder.add("cat/._1.png", "junk");
  folder.add("cat/list.csv", "junk");
  folder.add("d\xC3\xB6g/3.jpg", image("jpg", "\100\100\100"));
  folder.add("d\xC3\xB6g/4.png", image("png", "\0\0\0\0"s));
  const auto data = read_dataset<float>(folder.path());
  CHECK(data.image == lvq::ImageShape{2, 2, 3});
  CHECK(data.class_names == Names{"cat", "d\xC3\xB6g"});
  CHECK(data.y == std::vector{0, 0, 1, 1});
  CHECK(data.identifiers.at(0).cells.at(1) == "cat/more/2.ppm");
  CHECK(first_pixel(data, 0) == std::vector{10, 20, 30});
  CHECK(first_pixel(data, 1) == std::vector{40, 40, 40});
  CHECK(first_pixel(data, 2) == std::vector{64, 64, 64});
  CHECK(first_pixel(data, 3) == std::vector{255, 255, 255});
  CHECK_THAT(test::remarks_of(data), contains("cat/list.csv"));

  const auto compact = read_dataset<float>(folder.path(), {.size = {1, 1, 1}, .compact = true});
  CHECK((compact.x.size() == 0 && compact.stored.rows == 4 && compact.stored.divisor == 255));
  CHECK(*static_cast<const unsigned char*>(compact.stored.data) == 18);

  const fs::path large = folder.add("cat/more/5.png", image("png", "\7", 5));
  CHECK_THROWS_WITH(read_dataset<float>(folder.path()),
                    contains("5.png has 5 x 5 pixels") && contains("`size`"));
  CHECK(read_dataset<float>(folder.path(), {.size = {3, 4}}).image == lvq::ImageShape{3, 4, 3});
  CHECK_THROWS_WITH(read_dataset<float>(folder.path(), {.max_bytes = 1000, .size = {100}}),
                    contains("smaller `size`"));
  CHECK_THROWS_WITH(read_dataset<float>(large.parent_path()), contains("has no subfolders"));

  const lvq::io::Schema schema = test::schema_of(data);
  const auto plain = read_dataset<float>(large.parent_path(), schema);
  CHECK((plain.y.empty() && plain.image == data.image && first_pixel(plain, 1) == std::vector{7, 7, 7}));
  CHECK(read_dataset<float>(large, schema).x == plain.x.row(1));
  CHECK_THROWS_AS(read_dataset<float>(large, schema, {.size = {9}}), lvq::OptionError);
}

TEST_CASE("A table lists images and labels", "[io][image]") {
  const Folder folder;
  for (int i = 0; i < 4; ++i) {
    folder.add(concat("train/0000", i % 2, '/', i, ".ppm"),
               image("ppm", std::string(3, static_cast<char>(i))));
    folder.add(concat("test/Images/", i, ".ppm"), image("ppm", std::string(3, static_cast<char>(i))));
  }
  CHECK_THROWS_WITH(read_dataset<float>(folder.path()), contains("parts of a data set"));
  const lvq::io::Schema schema = test::schema_of(read_dataset<float>(folder.path() / "train"));
  const auto list = folder.add("test/list.csv", test::table_of("Filename;Width;Roi.X1;ClassId", 4, [](int i) {
                                 return concat(i, ".ppm;2;0;", 1 - i % 2);
                               }));
  for (const std::string column : {"ClassId", ""}) {
    const auto data = read_dataset<float>(list, schema, {.label_column = column});
    CHECK(data.class_names == Names{"00000", "00001"});
    CHECK(data.y == std::vector{1, 0, 1, 0});
    CHECK(first_pixel(data, 3) == std::vector{3, 3, 3});
    CHECK(read_dataset<float>(list, {.label_column = column}).x == data.x);
  }
  const auto bare =
      read_dataset<float>(folder.add("test/bare.txt", "Images\\1.ppm,a\nImages/2.ppm,b\nImages/3.ppm,\n"));
  CHECK(bare.identifiers.at(0).cells == Names{"Images\\1.ppm", "Images/2.ppm"});
  CHECK(read_dataset<float>(folder.add("test/new.txt", "1.ppm\n2.ppm\n"), schema).x == bare.x);
  CHECK_THROWS_WITH(read_dataset<float>(folder.add("test/gone.csv", "file,label\n9.ppm,a\n")),
                    contains("no file"));

  const auto measured = folder.add("test/areas.csv", "filename,area,label\n0.ppm,1.5,a\n1.ppm,2.5,b\n");
  CHECK(test::rows_of(read_dataset<float>(measured)) == "1.5 a|2.5 b|");
  CHECK(read_dataset<float>(measured, {.size = {2}}).x.cols() == 12);
}

TEST_CASE("A damaged or enormous image is named", "[io][image]") {
  const std::string png = image("png", "\1\2\3", 8), jpeg = image("jpg", "\1\2\3", 8);
  std::string altered = png, huge = png;
  altered[png.size() - 22] ^= 1;
  huge.replace(16, 8, "\0\0\x27\x10\0\0\x27\x10"s);
  const Folder folder;
  folder.add("a/good.png", png);
  for (const std::string& bytes :
       {""s, "text"s, png.substr(0, png.size() - 15), altered, huge, jpeg.substr(0, jpeg.size() - 4),
        "P6 2 2 255 short"s, "P6 99999 99999 255 "s, "P5 0 0 255 "s}) {
    folder.add("b/bad.png", bytes);
    CAPTURE(bytes);
    CHECK_THROWS_AS(read_dataset<float>(folder.path(), {.size = {4}}), lvq::FileError);
    CHECK_THROWS_WITH(read_dataset<float>(folder.path(), {.size = {4}}), contains("b/bad.png"));
  }
}

TEST_CASE("PGM heeds its maximum, and scaling weighs pixels by a triangle", "[io][image]") {
  const Folder folder;
  const auto row = [&](const std::string& bytes, lvq::Index width) {
    const auto data =
        read_dataset<double>(folder.add("i.pgm", bytes), lvq::io::Schema{}, {.size = {1, width}});
    return lvq::Matrix<double>((255 * data.x).array().round());
  };
  CHECK(row("P5 2 1 1023 \3\xFF\1\0"s, 2) == lvq::Matrix<double>{{255, 64}});
  CHECK(row("P5 2 1 255 \0\144"s, 4) == lvq::Matrix<double>{{0, 25, 75, 100}});
  CHECK(row("P5 4 1 255 \0\0\106\106"s, 2) == lvq::Matrix<double>{{10, 60}});  // weights 3, 3 and 1
}

}  // namespace image_test
