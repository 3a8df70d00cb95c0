#pragma once

#include <memory>
#include <utility>

#include "unichain/support/errors.hpp"

namespace unichain {

/// A witness does not prove what it was offered for.
class Rejected : public NumericalError {
 public:
  using NumericalError::NumericalError;
};

struct Proved;

/// What the checker has proved of a problem. Nothing else can make one.
class Verified {
 public:
  const Proved& operator*() const { return *finding_; }
  const Proved* operator->() const { return finding_.get(); }

 private:
  friend class Checker;
  explicit Verified(std::shared_ptr<const Proved> finding) : finding_(std::move(finding)) {}

  std::shared_ptr<const Proved> finding_;
};

}  // namespace unichain
