// Constants of edit distance and search. They change speed, never results.
#pragma once

#include <specwave/kernels/config.hpp>

#include <algorithm>

namespace specwave::detail::tuning::edits {

/// A CPU that packs letters asks for those so far ahead. Its own prefetcher leaves it waiting for a third of the time.
constexpr Index packing_prefetch_bytes = 2048;

/// Columns that a lane holds in registers, in words. Five share the work at a row's ends well, and hold a short read.
constexpr int strip_words = 5;

/// A lane's band is narrowed after every so many strips, since that takes a twelfth of a strip's time.
constexpr int strips_per_pruning = 2;

/// With no better idea a lane first tries this share of the rows as the distance, and a little more. A try that fails
/// stops early, and says what to try next; this much is added to that.
constexpr int rows_per_expected_edit = 16;
constexpr int least_first_limit = 64;
constexpr float estimate_margin = 1.12F;

/// A wavefront's first band, which only has to follow the path. It fills one vector of tiles, or one warp.
constexpr int cpu_narrow_band = 1024;
constexpr int gpu_narrow_band = 2048;

/// In a pair of so many rows, samples show where the path lies, up to this band. They cost a few percent of the first
/// pass. Unrelated bases need about 57 edits in 128 letters, and hardly ever under 45.
constexpr int least_sampled_rows = 1 << 17;
constexpr int most_sampled_band = 1 << 17;
constexpr int drift_samples = 16;
constexpr int least_trusted_samples = 12;
constexpr int drift_sample_letters = 128;
constexpr int drift_sample_edits = 38;
constexpr int drift_window_letters = 640;

/// An infix gets such a first pass if that is this many times narrower than its limit's, since it may be for nothing.
constexpr int least_gain_of_narrow_infix = 4;

/// A bound up to this many times the band is taken as the next. Beyond that the band has probably lost the path, and
/// one that is this much wider looks for it.
constexpr int most_trusted_bound = 32;
constexpr int band_growth = 8;

/// A CPU computes a wide band in parts, and narrows it after each, which saves nearly half its cells. Many threads wait
/// for each other at a part's ends, and so get fewer. So does a short pair, since each part has to fill its pipeline.
constexpr int band_parts(int threads) { return threads <= 4 ? 16 : 4; }
constexpr int least_parted_band = 2048;
constexpr int least_part_rows = 1024;
/// A very long pair gets more parts, since its band then narrows by much within each.
constexpr int most_part_rows(int threads) { return 16'384 * threads; }

/// Edits that are still owed narrow a band further if it is this wide, and the rows are so many times more. Denser
/// edits share their runs of letters, and the bound is then no better than the band's own.
constexpr int least_owing_band = 4096;
constexpr int least_rows_per_owed_edit = 7;

/// A part of such a band is wider by twice the edits in it. So it has about this many, which give each thread a strip.
constexpr int owed_edits_per_part(int threads) { return 256 * threads; }

/// The runs of a section of rows are looked for together, and counted for every few rows. Runs are so long that each of
/// the target's has this many numbers to itself, but their table stays in the cache.
constexpr int least_owing_section_rows = 32'768;
constexpr int owing_tally_rows = 256;
constexpr Index numbers_per_run = 4;
constexpr int most_run_letters = 12;
constexpr double owing_row_nanoseconds = 4;

/// Nanoseconds for a row of a strip in one lane, and the lanes that a multiprocessor keeps at that pace. Four times
/// as many fill its registers.
constexpr double cpu_row_nanoseconds = 16;
constexpr double gpu_row_nanoseconds = 90;
constexpr Index lanes_per_multiprocessor = 160;

/// A pair gets a wavefront if its lane would take this long, and this many times the other lanes' share. On
/// a CPU each wavefront costs about 10 us to set up, where a few such pairs would have shared one pass of the lanes.
constexpr double cpu_least_wavefront_nanoseconds(double such_pairs) { return 10'000 * std::min(such_pairs, 4.0); }
constexpr double gpu_least_wavefront_nanoseconds = 700'000;
constexpr double most_lane_imbalance = 2;

/// How many times faster than one lane a wavefront computes its cells; on a CPU, for each thread.
constexpr double cpu_wavefront_lead = 5;
constexpr double gpu_wavefront_lead = 500;

/// A long query is looked for within this limit first, and then within so many times the last. The time follows the
/// limit.
constexpr Index first_infix_limit = 64;
constexpr Index infix_limit_growth = 4;

/// Lanes whose times differ by less than this are not worth sorting, and nor are more than the first few bits of a
/// time.
constexpr float most_unsorted_spread = 1.25F;
constexpr int sorted_bits = 6;

/// Following diagonals takes 1.5 ns for each edit squared. That beats the lanes, and packing the letters for them, up
/// to this many times the root of the lengths. It looks at its pace after every few edits.
constexpr float near_edits_per_root = 1.3F;
constexpr int most_near_edits = 2048;
constexpr int edits_per_look = 16;
constexpr float hopeless_pace = 1.5F;

/// Pairs that would leave most lanes idle, but few threads, are worth following for this many times as many edits.
/// Further threads gain nothing on a pair under so many rows.
constexpr int least_shared_rows = 32'768;
constexpr int second_near_reach(Index pairs, int rows, int threads) {
  return (2 * pairs > threads || rows < least_shared_rows) && pairs <= 4 * Index{threads} ? 3 : 0;
}

/// So few pairs of so few rows are taken one by one, if that beats packing them and running the lanes once. With more
/// rows, a band gains more than the longer words, and with more time, a wavefront.
constexpr Index most_lone_pairs = 8;
constexpr int most_lone_rows = 320;
constexpr double most_lone_nanoseconds = 25'000;
constexpr double lone_nanoseconds(int words, int columns) { return 100 * words + (1 + 3.0 * words) * columns; }
constexpr double lane_setup_nanoseconds = 600;

/// A batch of so many pairs, none longer than this, is tried in the band of one word if a sample says that it pays.
constexpr Index least_word_band_pairs = 128;
constexpr int most_word_band_rows = 1024;
constexpr Index sampled_pairs = 16;
constexpr Index sampled_letters = 256;

/// Nanoseconds on one core, from which that choice and the number of threads follow.
constexpr double near_pair_nanoseconds(int rows) { return 20 + 0.5 * rows; }
constexpr double following_nanoseconds(int rows, int edits) { return 0.2 * rows + edits * (30 + 1.5 * edits); }
constexpr double word_band_row_nanoseconds(bool are_bases) { return are_bases ? 11 : 24; }  // of all lanes
constexpr Index word_band_setup_rows = 20;
constexpr double walking_back_nanoseconds(int rows, int edits) { return 0.6 * rows + 10 * edits; }
constexpr double halving_nanoseconds = 150;
constexpr double planning_nanoseconds = 10;  // of a task, or of moving one
constexpr double tracing_nanoseconds(Index cells, int rows) { return 10 + static_cast<double>(cells) + 0.1 * rows; }

/// Pieces of a query are looked for in targets of so many letters, if they have from so many letters, and are fewer
/// than this. Their first few letters are rare enough, and those of a few pieces share the work of shifting the target.
constexpr Index least_sifted_columns = 1024;
constexpr int least_piece_letters = 3;
constexpr int most_pieces = 128;
constexpr int most_piece_letters = 10;
constexpr int pieces_at_once = 4;
constexpr double sifting_nanoseconds(Index columns) { return 50 + 0.1 * static_cast<double>(columns); }

/// A closer look at one place takes as long as a lane does for several hundred columns. With more, or past the room for
/// them, it takes the whole target.
constexpr Index sightings_that_pay(Index columns) { return 3 + columns / 768; }
constexpr int most_sightings = 63;

/// From so many pairs on, a sample says whether pieces are rare. Lanes take the pairs as listed with less ado.
constexpr Index least_sampled_windows = 256;

/// A long target is cut into this many windows for each lane, if they stay so many times longer than their overlap.
constexpr Index windows_per_lane = 4;
constexpr Index least_window_overlaps = 8;
constexpr Index most_window_letters = 1 << 16;

/// Each query in each window takes 12 bytes. With more, a search takes less text at a time, and windows grow.
constexpr Index most_windowed_pairs = 1 << 22;

/// Pairs that are planned at a time, and letters of a text that are searched at a time.
constexpr Index chunk_pairs = 1 << 20;
constexpr Index chunk_letters = 1'000'000'000;

/// Short texts are copied side by side, up to so many letters at a time.
constexpr Index most_joined_letters = 1 << 26;

/// A search hands on its hits once there may be so many, which take some 100 bytes each.
constexpr Index chunk_hits = 1 << 18;

/// Cells that a core and a GPU compute in a nanosecond, and what a call on the GPU takes beside them. `Auto` assumes a
/// band of this share of the letters.
constexpr double cpu_cells_per_nanosecond = 100;
constexpr double gpu_cells_per_nanosecond = 5000;
constexpr double gpu_call_nanoseconds = 300'000;
constexpr double assumed_divergence = 0.1;

}  // namespace specwave::detail::tuning::edits
