// Sizes that change the command's speed and memory, and never its results.
#pragma once

#include <cstddef>
#include <cstdint>

namespace cli::tuning {

/// Where a batch is measured in letters, a pair's result counts for so many.
inline constexpr std::int64_t letters_per_pair = 256;

/// A batch of `align` ends once its pairs have so many letters together, or sooner where memory is short. That fills a
/// GPU, and bounds the memory for results.
inline constexpr std::int64_t most_batch_letters = std::int64_t{1} << 28;

/// It also ends with so many queries. Short ones then stay in the cache, and the next are read meanwhile.
inline constexpr std::size_t most_batch_queries = 1 << 14;

/// For all pairs by a scoring, letters are laid out pair by pair, up to so many at a time.
inline constexpr std::int64_t most_copied_letters = 1 << 26;

/// A batch of `search` is enough for all cores to share, and little more than is read meanwhile.
inline constexpr std::int64_t most_search_bytes = 16 << 20;

/// Rows that wait for their record's length go to a temporary file beyond this.
inline constexpr std::size_t most_backlog_bytes = 4 << 20;

/// Where results do not grow with the target, it counts for at most so small a part of a batch, which then still has
/// that many queries.
inline constexpr std::int64_t least_queries_against_long_target = 1024;

/// Each thread that reads ahead takes about 70 MB of address space, which counts under `ulimit -v`.
inline constexpr std::int64_t least_memory_to_read_ahead = 1 << 30;

/// Records are read ahead in chunks of about a batch of short reads.
inline constexpr std::size_t chunk_bytes = 4 << 20;

/// Unzipping so many bytes takes far longer than starting a thread.
inline constexpr std::size_t unzipped_ahead_bytes = 1 << 20;

/// The bytes of one call of zlib. Damage is placed no more closely.
inline constexpr std::size_t unzipped_slice_bytes = 1 << 15;

}  // namespace cli::tuning
