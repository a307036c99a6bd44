// A solve as the kernels see it: a step, a source, a sink, segments and a boundary rule.
#pragma once

#include <specwave/kernels/call.hpp>
#include <specwave/kernels/column.hpp>
#include <specwave/kernels/config.hpp>
#include <specwave/kernels/series.hpp>
#include <specwave/kernels/sink.hpp>
#include <specwave/kernels/source.hpp>
#include <specwave/kernels/tuning.hpp>

#include <algorithm>
#include <limits>
#include <type_traits>
#include <utility>

namespace specwave::detail {

/// The segments of a loop that runs from its first row to its last without a stop.
template <class State>
struct OneSeries {
  Batch batch;
  Index before;
  State state;

  SPECWAVE_FN Series holding(Index /*row*/) const { return {0, 0, batch.rows, before}; }
  SPECWAVE_FN const State& start(const Series& /*series*/) const { return state; }
  SPECWAVE_FN const State& default_guess(const Series& /*series*/) const { return state; }
};

template <class State>
struct ManySeries {
  Batch batch;
  States<State> starts;
  States<State> default_guesses;
  States<State> ends;  ///< may be absent

  SPECWAVE_FN Series holding(Index row) const { return batch.holding(row); }
  SPECWAVE_CALLS_USER_CODE
  SPECWAVE_FN State start(const Series& series) const { return starts.load(series.index); }
  SPECWAVE_CALLS_USER_CODE
  SPECWAVE_FN State default_guess(const Series& series) const { return default_guesses.load(series.index); }
};

/// The guess of a step that has none: blocks start from their series' start state.
struct NoGuess {};

/// See seams.hpp.
struct NoSeams {};

/// Where a run is: its series, and the next row before which it has to `cross`.
struct Cursor {
  Series series;
  Index stop = never;

  static constexpr Index never = std::numeric_limits<Index>::max();
};

/// `StepHolder` is the step's type, or a reference to it where the loop stays on the host.
template <class StepHolder, class StateType, class GuessType, class SourceType, class SinkType, class Segments,
          class SeamsType = NoSeams>
struct Loop {
  using Step = std::remove_cvref_t<StepHolder>;
  using State = StateType;
  using Guess = GuessType;
  using Source = SourceType;
  using Sink = SinkType;
  using Seams = SeamsType;
  using Input = typename Source::Value;

  /// What goes from row to row, and so what blocks are validated by.
  using Carried = std::conditional_t<Sink::has_sums, std::pair<State, typename Sink::Sums>, State>;

  static constexpr bool has_seams = !std::is_same_v<Seams, NoSeams>;
  static constexpr bool has_stops = std::is_same_v<Segments, ManySeries<State>>;
  static_assert(has_stops || !(has_seams || Sink::has_sums));

  /// Whether a kernel may cross a stop by taking the next start state, and no more than that.
  static constexpr bool only_restarts = has_stops && !has_seams && !Sink::has_sums && !Source::reads_series &&
                                        sizeof(State) <= tuning::max_restarted_state_bytes &&
                                        std::is_trivially_destructible_v<State>;

  StepHolder step;
  Guess guess;  ///< called as `guess(step, input)`
  Source source;
  Sink sink;
  Segments segments;
  Seams seams;

  SPECWAVE_FN Index rows() const { return segments.batch.rows; }

  SPECWAVE_FN SPECWAVE_INLINE static State& state_of(Carried& carried) {
    if constexpr (Sink::has_sums) {
      return carried.first;
    } else {
      return carried;
    }
  }

  /// What row 0 is given.
  SPECWAVE_CALLS_USER_CODE
  SPECWAVE_FN Carried start() const { return start_of(segments.holding(0)); }

  /// What a speculated run is given at `row`.
  SPECWAVE_CALLS_USER_CODE
  SPECWAVE_FN Carried default_boundary(Index row) const {
    const Series series = segments.holding(row);
    if (has_stops && row == series.begin) return start_of(series);
    if constexpr (has_seams) {
      return with_sums(seams.guess(*this, series, row), nullptr);
    } else {
      return with_sums(guess_at(series, row), nullptr);
    }
  }

  SPECWAVE_CALLS_USER_CODE
  SPECWAVE_FN State guess_at(const Series& series, [[maybe_unused]] Index row) const {
    if constexpr (std::is_same_v<Guess, NoGuess>) {
      return segments.default_guess(series);
    } else {
      return static_cast<State>(guess(step, source.at(series, row)));
    }
  }

  SPECWAVE_FN SPECWAVE_INLINE Cursor cursor_at(Index row) const {
    const Series series = segments.holding(row);
    return {series, next_stop(series, row)};
  }

  /// Runs one row; see Sink::take for `put`. A kernel may pass its own copies of the step and the sink.
  SPECWAVE_CALLS_USER_CODE
  template <class Put>
  SPECWAVE_FN SPECWAVE_INLINE static void advance(const Step& own_step, [[maybe_unused]] const Sink& own_sink,
                                                  Carried& carried, const Input& input,
                                                  [[maybe_unused]] const Put& put) {
    if constexpr (std::is_same_v<Sink, NoSink>) {
      static_cast<void>(call_with_input(own_step, input, carried));
    } else {
      auto output = call_with_input(own_step, input, state_of(carried));
      if constexpr (Sink::has_sums) {
        own_sink.take(carried.second, output, put);
      } else {
        typename Sink::Sums none;
        own_sink.take(none, output, put);
      }
    }
  }

  /// Does what is due before row `cursor.stop`: ends a group, passes a seam, or goes on to the next series. It belongs
  /// to the run that did the row before, and writes only if that run does.
  SPECWAVE_CALLS_USER_CODE
  SPECWAVE_FN SPECWAVE_INLINE void cross(Cursor& cursor, Carried& carried, bool store) const {
    cross(cursor, carried, store,
          [this](const Series& last) SPECWAVE_INLINE_LAMBDA { return segments.batch.after(last); });
  }

  /// The same with a quicker way to find the next series.
  SPECWAVE_CALLS_USER_CODE
  template <class SeriesAfter>
  SPECWAVE_FN SPECWAVE_INLINE void cross(Cursor& cursor, Carried& carried, bool store,
                                         const SeriesAfter& series_after) const {
    const Index row = cursor.stop;
    Series& series = cursor.series;
    if constexpr (Sink::has_sums) {
      const Index slot = Grouping{sum_group_shift}.slot_at(series, row - 1);
      sink.for_each_sum(carried.second, [&](const auto& leaf, auto& sum) SPECWAVE_INLINE_LAMBDA {
        if (store) leaf.group_sums[slot] = sum;
        sum = leaf.empty();
      });
    }
    if constexpr (has_seams) {
      if (seams.grouping.begins_group(series, row)) seams.cross(*this, series, row, state_of(carried), store);
    }
    if (row == series.end) {
      if (store && segments.ends.column) segments.ends.store(series.index, state_of(carried));
      cursor.stop = Cursor::never;
      if (row == rows()) return;
      series = series_after(series);
      carried = start_of(series);
    }
    cursor.stop = next_stop(series, row);
  }

 private:
  SPECWAVE_FN SPECWAVE_INLINE Index next_stop([[maybe_unused]] const Series& series, [[maybe_unused]] Index row) const {
    if constexpr (Sink::has_sums) {  // seams lie at the ends of groups too
      return std::min(series.end, Grouping{sum_group_shift}.next_cut(series, row));
    } else if constexpr (has_seams) {
      return std::min(series.end, seams.grouping.next_cut(series, row));
    } else {
      return has_stops ? series.end : Cursor::never;
    }
  }

  SPECWAVE_CALLS_USER_CODE
  SPECWAVE_FN SPECWAVE_INLINE Carried start_of(const Series& series) const {
    return with_sums(segments.start(series), &series);
  }

  /// The sums are empty, or those with which the series `beginning` resumes.
  SPECWAVE_CALLS_USER_CODE
  SPECWAVE_FN SPECWAVE_INLINE Carried with_sums(const State& state, [[maybe_unused]] const Series* beginning) const {
    if constexpr (Sink::has_sums) {
      Carried carried{state, {}};
      sink.for_each_sum(carried.second, [&](const auto& leaf, auto& sum) SPECWAVE_INLINE_LAMBDA {
        sum = beginning != nullptr ? leaf.first(*beginning) : leaf.empty();
      });
      return carried;
    } else {
      return state;
    }
  }
};

/// Whether outputs, if there are any, are stored whole and have the state's type: a grid's kernels then write its rows
/// as they are.
template <class Loop>
constexpr bool writes_states = std::is_same_v<typename Loop::Sink, NoSink> ||
                               std::is_same_v<typename Loop::Sink, Sink<false, Store<typename Loop::State>>>;

/// The column of a sink that is one Store, or none for NoSink.
template <class T, class Sink>
SPECWAVE_FN Column<T> stored_column([[maybe_unused]] const Sink& sink) {
  if constexpr (std::is_same_v<Sink, NoSink>) {
    return {};
  } else {
    return std::get<0>(sink.leaves).column;
  }
}

}  // namespace specwave::detail
