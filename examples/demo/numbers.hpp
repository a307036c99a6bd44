// Reads a series of numbers from a text file.
#pragma once

#include <istream>
#include <vector>

namespace demo {

/// One finite number on each line, with a point for its decimals, or all on one line with spaces between them. Blank
/// lines, `#` comments and headings above the first number are passed over. Throws std::runtime_error, naming the line,
/// for anything else.
std::vector<float> read_numbers(std::istream& text);

}  // namespace demo
