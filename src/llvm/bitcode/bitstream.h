// The container that bitcode comes in: nested blocks of records, each a code and a list of numbers.
//
// Source: LLVM's "Bitcode File Format". A read loads eight bytes at once, which the zero bytes
// after a Source's text allow.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "llvm/bitcode/codes.h"
#include "support/arena.h"
#include "support/bits.h"
#include "support/source.h"

namespace wk::llvm::bitcode {

[[noreturn]] void fail_damaged(Location location, std::string_view what);

// A record's numbers, taken from the front. They last until the stream reads the next record.
struct Record {
  unsigned code = 0;
  Location location;  // The byte that it starts in.
  std::span<const uint64_t> rest;
  std::string_view blob;

  bool empty() const { return rest.empty(); }
  uint64_t next() {
    if (rest.empty()) fail_damaged(location, "a record is too short");
    const uint64_t number = rest.front();
    rest = rest.subspan(1);
    return number;
  }
  uint64_t next_or(uint64_t absent) { return rest.empty() ? absent : next(); }
  std::span<const uint64_t> take(uint64_t count);
  std::string text(uint64_t count);  // One character for each number.
  std::string text() { return text(rest.size()); }
};

// The sign is the lowest bit, and minus zero stands for the least number.
constexpr uint64_t decode_signed(uint64_t number) {
  return (number & 1) == 0 ? number >> 1 : number == 1 ? uint64_t{1} << 63 : -(number >> 1);
}

// Reads fields of any width, and fails at the end of its range.
class Bits {
 public:
  Bits() = default;
  Bits(const char* start, uint64_t position, uint64_t end)
      : start_(start), position_(position), end_(end) {}

  uint64_t position() const { return position_; }
  uint64_t left() const { return end_ - position_; }
  Location location() const { return {static_cast<uint32_t>(position_ / 8)}; }
  const char* byte() const { return start_ + position_ / 8; }

  void skip(uint64_t count) {
    if (count > left()) fail_damaged(location(), "it ends too early");
    position_ += count;
  }
  void align() { skip(-position_ % 32); }
  uint64_t fixed(unsigned width) {  // Up to 32.
    uint64_t word = 0;
    std::memcpy(&word, byte(), sizeof word);
    word = word >> position_ % 8 & ((uint64_t{1} << width) - 1);
    skip(width);
    return word;
  }
  // Chunks of 2 to 32 bits, each with a top bit that says whether more follow.
  uint64_t variable(unsigned width) {
    const uint64_t more = uint64_t{1} << (width - 1);
    uint64_t chunk = fixed(width);
    uint64_t number = chunk & (more - 1);
    for (unsigned shift = width - 1; (chunk & more) != 0; shift += width - 1) {
      if (shift >= 64) fail_damaged(location(), "a number has more than 64 bits");
      chunk = fixed(width);
      number |= (chunk & (more - 1)) << shift;
    }
    return number;
  }
  // The next `count` bits, which this passes.
  Bits split(uint64_t count) {
    skip(count);
    return {start_, position_ - count, position_};
  }

 private:
  const char* start_ = nullptr;
  uint64_t position_ = 0;
  uint64_t end_ = 0;
};

// A block that has been passed over, and can be read at any time.
struct Block {
  BlockCode code{};
  unsigned id_width = 0;
  Bits bits;
};

// What the blocks of one file share.
class Bitstream {
 public:
  explicit Bitstream(const Source& source) : source_(source) {}

  Block top_level() const;
  void set_producer(std::string name) { producer_ = std::move(name); }
  [[noreturn]] void fail_unknown(Location location, std::string_view what, uint64_t code) const;

 private:
  friend class BlockReader;

  struct Field {
    enum class Kind : uint8_t { literal, fixed, variable, array, char6, blob };
    Kind kind;
    uint64_t value;  // A literal's, or a width.
  };
  using Abbreviation = std::span<const Field>;

  const Source& source_;
  std::string producer_;
  Arena fields_;
  std::array<std::vector<Abbreviation>, static_cast<size_t>(BlockCode::count)> shared_;
  std::vector<uint64_t> numbers_;  // Of the last record.
};

class BlockReader {
 public:
  enum class Entry : uint8_t { end, record, block };

  BlockReader(Bitstream& stream, const Block& block);

  // Reads a record, or passes a block.
  Entry next();
  // Passes any blocks. False at the end.
  bool next_record();

  Record record;
  Block block;

 private:
  using Field = Bitstream::Field;
  using Abbreviation = Bitstream::Abbreviation;

  uint64_t* room_for(size_t count);
  uint64_t checked_count();
  Abbreviation read_abbreviation();
  void read_plain_record();
  void read_abbreviated_record(uint64_t id);
  void read_block_information();

  Bitstream& stream_;
  Bits in_;
  unsigned id_width_;
  bool is_top_level_;
  const std::vector<Abbreviation>* shared_;
  size_t shared_count_;
  std::vector<Abbreviation> own_;
};

}  // namespace wk::llvm::bitcode
