// How a back end recognises a loop that it has run before, so that it need not find everything out again.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <string_view>
#include <type_traits>
#include <typeinfo>
#include <utility>

namespace specwave::detail {

/// Tells one loop from another. A wrong answer only costs time, so the step's first bytes are enough.
struct LoopIdentity {
  const void* type = nullptr;  ///< the address of its std::type_info
  std::size_t step_hash = 0;
};

template <class Loop>
LoopIdentity identity_of(const Loop& loop) {
  using Step = typename Loop::Step;
  constexpr std::size_t bytes = std::is_empty_v<Step> ? 0 : std::min<std::size_t>(sizeof(Step), 256);
  return {&typeid(Loop), std::hash<std::string_view>{}({reinterpret_cast<const char*>(&loop.step), bytes})};
}

/// What a back end has learnt of the last step that it ran in each type of loop.
template <class Lesson>
class Lessons {
 public:
  Lesson& of(const LoopIdentity& loop) {
    auto& [step_hash, lesson] = lessons_[loop.type];
    if (std::exchange(step_hash, loop.step_hash) != loop.step_hash) lesson = {};
    return lesson;
  }

 private:
  std::map<const void*, std::pair<std::size_t, Lesson>> lessons_;
};

}  // namespace specwave::detail
