#pragma once

#include <stdexcept>
#include <string>
#include <utility>

#include "saltus/message.h"

namespace saltus {

/// Every failure. The message gives the place, the value and the remedy.
class Error : public std::runtime_error {
 public:
  explicit Error(Message message) : runtime_error(message), message_(std::move(message)) {}
  /// The text of `what`, with the options that it names.
  const Message& message() const { return message_; }

 private:
  Message message_;
};

/// The call is wrong: an option is out of range, or names something that is not there.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// The operating system refused to read or write a file.
class FileError : public Error {
 public:
  FileError(const std::string& message, int code) : Error(message), code_(code) {}
  /// The errno value.
  int code() const { return code_; }

 private:
  int code_;
};

/// The caller's `interrupted` function asked for the work to stop.
class Interrupted : public Error {
 public:
  Interrupted() : Error("interrupted") {}
};

}  // namespace saltus
