#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace unichain {

/// The caller's file, name, flag or value is wrong. The message gives the place and the cause.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Runs `call`, and puts `place` before the message of any InputError that it throws.
template <class Call>
auto naming_place(std::string_view place, const Call& call) {
  try {
    return call();
  } catch (const InputError& error) {
    throw InputError(std::string(place) + ": " + error.what());
  }
}

/// No policy meets the constraints. The message gives the range that each can reach.
class InfeasibleError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A computation could not reach the accuracy that it promises, or a learner diverged.
class NumericalError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A computation was not started, because it would take too long or too much memory.
class CostError : public NumericalError {
 public:
  using NumericalError::NumericalError;
};

/// A file could not be written, or another program such as gnuplot failed.
class OutputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The caller asked a long call to stop.
class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("interrupted") {}
  explicit Cancelled(const std::string& so_far) : std::runtime_error("interrupted; " + so_far) {}
};

}  // namespace unichain
