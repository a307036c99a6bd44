// Writes a path as runs of operations.
#pragma once

#include <specwave/kernels/config.hpp>

#include <string>
#include <utility>

namespace specwave::detail {

class Cigar {
 public:
  void add(char operation, Index count) {
    if (count == 0) return;
    if (operation != operation_) end_run();
    operation_ = operation;
    length_ += count;
  }

  std::string text() && {
    end_run();
    return std::move(text_);
  }

 private:
  void end_run() {
    if (length_ > 0) (text_ += std::to_string(std::exchange(length_, 0))) += operation_;
  }

  std::string text_;
  char operation_ = 0;
  Index length_ = 0;
};

}  // namespace specwave::detail
