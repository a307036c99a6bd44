// A loop whose input arrives in chunks.
#pragma once

#include <specwave/engine/options.hpp>
#include <specwave/engine/progress.hpp>
#include <specwave/engine/solve.hpp>

#include <utility>

namespace specwave {
inline namespace SPECWAVE_DIALECT {

/// Gives the same bits as one call on all chunks together, in memory that the chunk bounds. It carries the state, and
/// also row numbers, lags, totals and a tolerance's seams. A batch's chunk holds the next rows of every series.
///
///   specwave::Stream stream(cpu, Envelope{}, 0.f);
///   while (read(chunk)) stream.feed_into(chunk, levels);
///
/// A back end given by name must outlive the stream, and so must a start `per_series`; a temporary is kept. A feed that
/// throws leaves the stream as it was.
template <class BackendHolder, class Step, class Start>
class Stream {
 public:
  Stream(BackendHolder&& backend, Step step, Start start, const Options& options = {})
      : backend_(std::forward<BackendHolder>(backend)),
        step_(std::move(step)),
        start_(std::move(start)),
        options_(options) {}

  /// As `solve`.
  template <class Input>
  auto feed(const Input& chunk) {
    return detail::run_into_new(backend_, step_, start_, chunk, options_, &progress_);
  }

  /// As `solve_into`. Totals cover all rows so far, and a selection this chunk's. Throws std::invalid_argument unless
  /// the chunk has the series, the direction, the lags and the reductions of the first.
  template <class Input, class Output>
  auto feed_into(const Input& chunk, Output&& output) {
    return detail::run_into(backend_, step_, start_, chunk, output, options_, &progress_);
  }

 private:
  BackendHolder backend_;
  Step step_;
  Start start_;
  Options options_;
  detail::Progress progress_;
};

template <class Backend, class Step, class Start>
Stream(Backend&&, Step, Start, const Options& = {}) -> Stream<Backend, Step, Start>;

}  // namespace SPECWAVE_DIALECT
}  // namespace specwave
