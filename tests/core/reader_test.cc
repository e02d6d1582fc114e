#include <fmt/format.h>
#include <fmt/ranges.h>
#include <zlib.h>

#include "base/text.h"
#include "support.h"
#include "table/cells.h"
#include "table/dates.h"

namespace saltus {
namespace {

using testing::AllOf;
using testing::HasSubstr;

// "name:kind=cell|cell;" for each column.
std::string dump(const Table& table, bool with_names = true) {
  std::string text;
  for (const Column& column : table.columns) {
    std::vector<std::string> cells;
    for (const std::int32_t code : column.codes)
      cells.push_back(code < 0 ? "_" : column.categories[code]);
    for (std::size_t row = 0; row < column.numbers.size(); ++row) {
      const double x = column.numbers[row];
      cells.push_back(std::isnan(x)               ? "_"
                      : column.kind == Kind::date ? date_text(x)
                                                  : fmt::format("{}", x));
    }
    text += fmt::format("{}:{}={};", with_names ? column.name : "", name_of(column.kind),
                        fmt::join(cells, "|"));
  }
  return text;
}

constexpr const char* kClean = "città,size,n\nKöln,1234.5,1\nRome,-0.25,2\nKöln,,3\n";

TEST(Reader, EveryFormGivesTheCleanTable) {
  const std::string wanted =
      "città:category=Köln|Rome|Köln;size:number=1234.5|-0.25|_;n:number=1|2|3;";
  for (const char* text : {
           kClean,
           "città;size;n\r\nKöln;1.234,5;1\r\nRome;-0,25;2\r\nKöln;NA;3",
           "città\tsize\tn\rKöln\t1,234.5\t1\rRome\t−0.25\t2\rKöln\t#DIV/0!\t3\r",
           "\ufeffcittà|size|n\nKöln|1\u00a0234,5|1\nRome|(0,25)|2\nKöln|null|3\n\n\n",
           "città   size    n\n Köln  1234.5  1\n Rome  -0.25   2  \n Köln  ?       3\n",
           "\"città\", \"size\" ,\"n\"\n \"Köln\",\"$1,234.50\",1\nRome ,\"-25%\", "
           "2.0\nKöln,n/a,+3\n",
           "citta\u0300,size,n,\nKo\u0308ln,1.2345e3,1,\n,,,\nRome,0.25-,2,\n   "
           "\nKöln,None,3,\n,,,\n",
           "sep=;\ncittà;size;n\nKöln;1234.5;1\nRome;-0.25;2\nKöln;;3\n",
           "# made by, a, tool\nSales, by city\n\ncittà,size,n\nKöln,1234.5,1\n# "
           "note\nRome,-0.25,2\nKöln,,3\n",
           "Page 1,,\n,,\ncittà,size,n\nKöln,1234.5,1\nPage "
           "2,,\ncittà,size,n\nRome,-0.25,2\nKöln,,3\n",
           "città,size,n\nKöln,1234.5,1\n\ufeffcittà,size,n\nRome,-0.25,2\nPart "
           "two\ncittà,size,n\nKöln,,3\n",
           "città,size,n\nKöln,1234.5,1,\nRome,-0.25,2,\nKöln,-,3,\n",
           "# città,size,n\nKöln,1234.5,1\nRome,-0.25,2\nKöln,,3\n",
       }) {
    EXPECT_EQ(dump(read_text(text)), wanted) << text;
    EXPECT_EQ(dump(read_text(text, {.wanted = "SIZE"})), wanted) << text;
  }
}

TEST(Reader, ReadsGzipAndNamedEncodings) {
  const Scratch scratch;
#ifdef _WIN32
  gzFile zipped = gzopen_w(std::filesystem::path(scratch.path("t.gz")).c_str(), "wb");
#else
  gzFile zipped = gzopen(scratch.path("t.gz").c_str(), "wb");
#endif
  gzputs(zipped, kClean);
  gzclose(zipped);
  EXPECT_EQ(dump(read_table(scratch.path("t.gz"))), dump(read_text(kClean)));
  const std::string bytes = read_file(scratch.path("t.gz"), 1000);
  EXPECT_THAT(error_of([&] { read_text(bytes.substr(0, bytes.size() - 9)); }),
              HasSubstr("cut short"));
  EXPECT_EQ(dump(read_text("a\nK\xf6ln\n", {.encoding = "latin1"})), "a:category=Köln;");
  const std::string wide(
      "\xff\xfe"
      "a\0\n\0"
      "7\0",
      8);
  EXPECT_EQ(dump(read_text(wide, {.encoding = "utf-16"})), "a:number=7;");
  EXPECT_THAT(error_of([&] { read_text(wide); }), HasSubstr("--encoding"));
}

TEST(Reader, ReadsCellsAsMeant) {
  for (const auto& [text, wanted] : std::vector<std::pair<const char*, const char*>>{
           {"a,b\n\"x, \"\"y\"\"\r\nz\",1\n5\" pipe,2\n\"Big\" Jim,3\n",
            "a:category=x, \"y\"\nz|5\" pipe|\"Big\" Jim;b:number=1|2|3;"},
           {"a,b\n007,TRUE\n12,false\n007,true\n",
            "a:category=007|12|007;b:category=TRUE|false|TRUE;"},
           {"a,b\nNancy,None\nInfo,mW\nNancy,MW\n",
            "a:category=Nancy|Info|Nancy;b:category=None|mW|MW;"},
           {"a,b\n'=1+1,'x\n''@y,-3\n'=1+1,z\n", "a:category==1+1|'@y|=1+1;b:category='x|-3|z;"},
           {"1,x\n2,y\n3,x\n", "column_1:number=1|2|3;column_2:category=x|y|x;"},
           {"u,x\nv,y\nu,x\nv,x\nu,y\n",
            "column_1:category=u|v|u|v|u;column_2:category=x|y|x|x|y;"},
           {"0,1,2\n5,3,8\n2,2,9\n", "0:number=5|2;1:number=3|2;2:number=8|9;"},
           {"land,2019,2020\nx,5,3\ny,2,2\n", "land:category=x|y;2019:number=5|2;2020:number=3|2;"},
           {",a\n0,5\n1,7\n", "column_1:number=0|1;a:number=5|7;"},
           {"\"a\" \"b\"\n\"1\" 5 6\n\"2\" 7 8\n",
            "column_1:number=1|2;a:number=5|7;b:number=6|8;"},
           {"a;b\n1,234;0,5\n2,500;1\n", "a:number=1.234|2.5;b:number=0.5|1;"},
           {"a;b\n1.234;1\n2.500;2\n", "a:number=1.234|2.5;b:number=1|2;"},
           {"city\nNew York\nRome\nOslo\nBonn\n", "city:category=New York|Rome|Oslo|Bonn;"},
           {"a,b\n03/04/2025,1\n13/04/2025 6:30 PM,2\n",
            "a:date=2025-04-03|2025-04-13 18:30:00;b:number=1|2;"},
           {"a,b\n03/04/25,18.30.00\n04/13/25,06.00.05\n",
            "a:date=2025-03-04|2025-04-13;b:date=1970-01-01 18:30:00|1970-01-01 06:00:05;"},
           {"a,b\n2025-04-03T12:00:00.5+02:00,3 Apr 2025\nNA,29 February 2024\n",
            "a:date=2025-04-03 10:00:00|_;b:date=2025-04-03|2024-02-29;"},
           {"a,b\nTotal,1\nx,2\ny,3\nTotal,9\n", "a:category=Total|x|y|Total;b:number=1|2|3|9;"},
       }) {
    EXPECT_EQ(dump(read_text(text)), wanted) << text;
  }
}

TEST(Reader, AnAmbiguityNamesItsLineAndTheFlagThatSettlesIt) {
  struct Case {
    const char* text;
    const char* line;
    const char* flag;
    ReadOptions settled;
    const char* wanted;
  };
  for (const Case& one : std::vector<Case>{
           {"a;b\n5;x\n1,234;y\n", ":3:", "--decimal", {.decimal = "."}, "5|1234"},
           {"a;b\n950;x\n1.250;y\n", ":3:", "--decimal", {.decimal = ","}, "950|1250"},
           {"a,b\n03/04/2025,1\n",
            ":2:",
            "--date-format",
            {.date_format = "%m/%d/%Y"},
            "2025-03-04"},
           {"a,b\n1,2\nbig,3\n4,5\n2,2\n", ":3:", "--missing big", {.missing = "big"}, "1|_|4"},
           {"a,b\n1,2\ninf,3\n4,5\n2,2\n", ":3:", "--category a", {.category = "a"}, "1|inf|4"},
           {"a,b\nkg,cm\n1,2\n3,4\n", ":2:", "--drop-lines 2", {.drop_lines = {2}}, "1|3"},
           {"a,b,c\n,,$\n1,2,3\n3,4,5\n", ":2:", "--keep-lines 2", {.drop_lines = {2}}, "1|3"},
           {"a,b\nx,1\ny,2\nTotal,3\n", ":4:", "--keep-lines 4", {.keep_lines = {4}}, "x|y|Total"},
           {"a,b\n1,1\n3,2\n2,1\n1,1\n1,4\n8,9\n",
            ":7:",
            "--drop-lines 7",
            {.drop_lines = {7}},
            "1|1;"},
           {"a,b\n\"1\n\",2\n3,4,5\n6,7\n", ":4:", "--drop-lines 4", {.drop_lines = {4}}, "1|6"},
           {"a,b,c\n1,2,3\n3,4\n6,7,8\n", ":3:", "--drop-lines 3", {.drop_lines = {3}}, "1|6"},
           {"a,b\nx,1\nK\xf6ln,2\n", ":3:", "--encoding", {.encoding = "cp1252"}, "x|Köln"},
       }) {
    EXPECT_THAT(error_of([&] { read_text(one.text); }),
                AllOf(HasSubstr(one.line), HasSubstr(one.flag)))
        << one.text;
    EXPECT_THAT(dump(read_text(one.text, one.settled)), HasSubstr(one.wanted));
  }
}

TEST(Reader, RefusesWhatIsBroken) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, const char*>>{
           {"", "empty"},
           {"a,b\n1,2\n\"x,3\n4,5\n", ":3: field 1 opens a quote"},
           {"a,b\n1,\"x\n4,\"y\"\n", ":2: field 2 opens a quote"},
           {"a,b\n5,2,3\n4,5,6\n", ":2: the row has 3 fields"},
           {"a,b\n2025-01-31,1\n2025-02-01,1\n2025-02-02,1\n2025-02-31,2\n", ":5:"},
           {"a,b\n1," + std::string(2 << 20, 'x') + "\n", "limit"},
           {"a" + std::string(200'000, ',') + "b\n", "limit"},
           {"PK\x03\x04", "workbook"},
       }) {
    EXPECT_THAT(error_of([&, &text = text] { read_text(text); }), HasSubstr(message))
        << text.substr(0, 40);
  }
}

TEST(Reader, ALongColumnReadsAsAShortOne) {
  std::string text = "a;b\n";
  for (int row = 0; row < 5000; ++row) text += fmt::format("{};{}\n", row * 7, row % 3);
  const Table table = read_text(text + "1,5;0\nNA;0\n-200;0\n", {.missing = "-200"});
  EXPECT_EQ(table.columns[0].numbers[5000], 1.5);
  EXPECT_TRUE(std::isnan(table.columns[0].numbers[5001]) &&
              std::isnan(table.columns[0].numbers[5002]));
  EXPECT_THAT(error_of([&] { read_text(text + "big;0\n"); }),
              HasSubstr(":5002: column 'a' holds 'big'"));
  EXPECT_THAT(error_of([&] { read_text(text + "007;0\n"); }), HasSubstr("--category a"));
}

// A random table, and the ways in which it might be saved.
class RandomFile {
 public:
  explicit RandomFile(std::uint64_t seed) : random_(seed) {
    const std::size_t rows = 8 + random_.below(seed % 50 == 0 ? 9000 : 30);
    for (std::size_t c = 0, count = 3 + random_.below(4); c < count; ++c) add_column(c, rows);
    table.rows = rows;
  }

  std::string text(bool has_header) {
    const std::string ending = pick({"\n", "\r\n", "\r"});
    const std::string tail = (chance(5) && separator_ != " " ? separator_ : "") + ending;
    std::string header;
    for (const Column& column : table.columns)
      header += (header.empty() ? "" : separator_) + quoted(column.name);
    std::string result =
        pick({"", "\ufeff"}) + pick({"", "", "# a note" + ending, "Report" + ending + ending});
    if (has_header) result += header + tail;
    for (std::size_t row = 0; row < table.rows; ++row) {
      for (std::size_t c = 0; c < cells_.size(); ++c)
        result += (c == 0 ? "" : separator_) + quoted(cells_[c][row]);
      result += tail + (chance(20) ? ending : "") + (has_header && chance(30) ? header + tail : "");
    }
    return result;
  }

  Table table;

 private:
  bool chance(std::uint64_t one_in) { return random_.below(one_in) == 0; }
  std::string pick(const std::vector<std::string>& texts) {
    return texts[random_.below(texts.size())];
  }

  std::string quoted(const std::string& cell) {
    const bool must = cell.find_first_of(separator_ + "\"\n") != std::string::npos ||
                      (cell.empty() && separator_ == " ");
    if (!must && !chance(6)) return pick({"", "", " "}) + cell + pick({"", "", " "});
    std::string result = "\"";
    for (const char c : cell) result.append(c == '"' ? 2 : 1, c);
    return result + '"';
  }

  void add_column(std::size_t index, std::size_t rows) {
    const std::string name = fmt::format("{}{}", pick({"size ", "é", "a,b", "x"}), index);
    const bool is_number = index == 0 || chance(2);
    std::vector<std::string>& cells = cells_.emplace_back();
    std::vector<double> numbers;
    std::vector<std::string> words;
    for (std::size_t row = 0; row < rows; ++row) {
      const bool is_blank = index > 0 && row > 0 && chance(8);
      numbers.push_back(is_blank ? NAN
                                 : (static_cast<double>(random_.below(2'000'000)) - 5e5) / 100);
      words.push_back(
          is_blank ? "" : pick({"red", "a b", "x,y;z", "say \"hi\"", "two\nlines", "東京", "p|q"}));
      std::string cell = is_number ? fmt::format("{:.2f}", numbers.back()) : words.back();
      if (is_number) std::replace(cell.begin(), cell.end(), '.', decimal_);
      cells.push_back(is_blank ? pick({"", is_number ? "NA" : "null", "n/a", "?", "#N/A"}) : cell);
    }
    table.columns.push_back(is_number ? number_column(name, numbers)
                                      : category_column(name, words));
  }

  Random random_;
  std::string separator_ = pick({",", ";", "\t", "|", " "});
  char decimal_ = chance(3) ? ',' : '.';
  std::vector<std::vector<std::string>> cells_;
};

TEST(Reader, ARandomTableInARandomFormReadsBack) {
  for (std::uint64_t seed = 0; seed < 600; ++seed) {
    RandomFile file(seed);
    const bool has_header = seed % 4 != 1;
    const std::string text = file.text(has_header);
    std::string read;
    const std::string error = error_of([&] { read = dump(read_text(text), has_header); });
    ASSERT_TRUE(read == dump(file.table, has_header)) << "seed " << seed << ": " << error << '\n'
                                                      << printable(text.substr(0, 600)) << '\n'
                                                      << read.substr(0, 300);
  }
}

TEST(Text, TheFormulaGuardComesOffAgain) {
  for (const std::string text : {"=1+1", "+x", "-x", "@sum", "\t=1", "'=1", "''-a", " =1"}) {
    EXPECT_TRUE(needs_guard(text)) << text;
    EXPECT_EQ(unguarded("'" + text), text);
  }
  for (const char* text : {"-1", "+1.5e3", "-1,5", "a=b", "'quoted", ""})
    EXPECT_FALSE(needs_guard(text)) << text;
}

TEST(Text, ControlCharactersAreEscaped) {
  EXPECT_EQ(printable("a\x1b[2J\n\xc2\x9b\xff é"), R"(a\x1b[2J\x0a\xc2\x9b\xff é)");
}

}  // namespace
}  // namespace saltus
