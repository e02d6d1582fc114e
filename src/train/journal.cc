#include "train/journal.h"

#include <cstring>

#include "base/fail.h"
#include "base/files.h"
#include "train/checkpoint.h"
#include "train/wire.h"

namespace saltus {
namespace {

constexpr std::string_view kOpening = "saltus search ";

// What the user has fixed decides what is drawn.
std::string heading_of(const Problem& problem, const TrainOptions& given) {
  std::string fixed;
  visit_drawn_options([&](const char* /*name*/, auto field) { fixed += given.*field ? '1' : '0'; });
  const TrainOptions& settings = problem.model.options;
  return fmt::format("{}{} {} {} {} {}\n", kOpening, fingerprint_of(problem), fixed,
                     *settings.epochs, *settings.patience, settings.target_loss.value_or(-1));
}

// What comes before each fit's bytes.
struct Label {
  std::uint64_t trial, fold, length;
};

}  // namespace

Journal::Journal(const Problem& problem, const TrainOptions& given)
    : source_name_(given.resume), name_(given.checkpoint) {
  if (source_name_.empty() && name_.empty()) return;
  if (name_ == "-") misuse("--checkpoint needs a file.");
  const std::string heading = heading_of(problem, given);
  const std::uint64_t whole = source_name_.empty() ? 0 : index(heading);
  if (name_.empty()) return;
  std::error_code error;
  if (std::filesystem::equivalent(source_name_, name_, error)) {
    std::filesystem::resize_file(name_, whole, error);
    if (error) fail_on_file("write", name_, error.value());
  } else {
    constexpr std::uint64_t kPiece = 1 << 20;
    OutputFile start(name_);
    start.write(heading);
    for (std::uint64_t at = heading.size(); at < whole; at += kPiece)
      start.write(read(at, std::min(kPiece, whole - at)));
    start.commit();
  }
  file_.open(name_, std::ios::binary | std::ios::app);
}

std::uint64_t Journal::index(const std::string& heading) {
  source_.open(source_name_, std::ios::binary | std::ios::ate);
  if (!source_) fail_on_file("read", source_name_);
  const std::uint64_t size = source_.tellg();
  const std::string opening = read(0, std::min<std::uint64_t>(heading.size(), size));
  if (!opening.starts_with(kOpening))
    fail("{} is not the checkpoint of a search.", printable(source_name_));
  if (opening != heading) {
    fail(
        "{} comes from other rows or settings. Repeat the first command: only --trials and "
        "--time-limit may change.",
        printable(source_name_));
  }
  std::uint64_t end = heading.size();
  for (Label label{}; size - end >= sizeof label; end += sizeof label + label.length) {
    std::memcpy(&label, read(end, sizeof label).data(), sizeof label);
    if (label.length > size - end - sizeof label) break;
    places_[{label.trial, label.fold}] = {end + sizeof label, label.length};
  }
  return end;
}

std::string Journal::read(std::uint64_t offset, std::uint64_t length) {
  std::string bytes(length, '\0');
  if (!source_.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), std::ssize(bytes)))
    fail_on_file("read", source_name_);
  return bytes;
}

std::optional<Fitted> Journal::find(std::size_t trial, std::size_t fold) {
  const auto found = places_.find({trial, fold});
  if (found == places_.end()) return std::nullopt;
  Fitted fitted =
      fitted_from(read(found->second.offset, found->second.length), printable(source_name_));
  return fitted.trial == trial && fitted.fold == fold ? std::optional(std::move(fitted))
                                                      : std::nullopt;
}

void Journal::add(const Fitted& fitted) {
  if (name_.empty()) return;
  const std::string bytes = to_bytes(fitted);
  const Label label{fitted.trial, fitted.fold, bytes.size()};
  if (!(file_.write(reinterpret_cast<const char*>(&label), sizeof label) << bytes << std::flush))
    fail_on_file("write", name_);
}

}  // namespace saltus
