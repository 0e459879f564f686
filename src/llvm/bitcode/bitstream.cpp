#include "llvm/bitcode/bitstream.h"

#include <algorithm>

namespace wk::llvm::bitcode {
namespace {

enum class EntryId : uint8_t {
  end_block,
  enter_block,
  define_abbreviation,
  plain_record,
  first_own
};

constexpr unsigned kMagicBits = 32;
constexpr unsigned kMaxFieldBits = 32;
constexpr unsigned kNumberChunk = 6;
// LLVM's longest has about 30. A literal takes no bits, so a long one could make any amount of
// work.
constexpr uint64_t kMaxFields = 128;
constexpr char kChar6[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

}  // namespace

void fail_damaged(Location location, std::string_view what) {
  fail(location, "this bitcode is damaged: {}", what);
}

std::span<const uint64_t> Record::take(uint64_t count) {
  if (count > rest.size()) fail_damaged(location, "a record is too short");
  return std::exchange(rest, rest.subspan(count)).first(count);
}

std::string Record::text(uint64_t count) {
  const std::span<const uint64_t> characters = take(count);
  return {characters.begin(), characters.end()};
}

Block Bitstream::top_level() const {
  const std::string_view bytes = source_.text();
  return {BlockCode::top_level, 2, {bytes.data(), kMagicBits, uint64_t{8} * bytes.size()}};
}

void Bitstream::fail_unknown(Location location, std::string_view what, uint64_t code) const {
  fail(location, "{} {} is unknown; '{:.60}' wrote this bitcode, and that of LLVM 14 to 22 is read",
       what, code, producer_);
}

BlockReader::BlockReader(Bitstream& stream, const Block& block)
    : stream_(stream),
      in_(block.bits),
      id_width_(block.id_width),
      is_top_level_(block.code == BlockCode::top_level),
      shared_(&stream.shared_[static_cast<size_t>(block.code)]),
      shared_count_(shared_->size()) {}

bool BlockReader::next_record() {
  Entry entry = next();
  while (entry == Entry::block) entry = next();
  return entry == Entry::record;
}

BlockReader::Entry BlockReader::next() {
  for (;;) {
    // An archive may pad the file, with less than a block's header.
    if (is_top_level_ && in_.left() < 64) return Entry::end;
    record.location = in_.location();
    const uint64_t id = in_.fixed(id_width_);
    switch (
        static_cast<EntryId>(std::min<uint64_t>(id, static_cast<uint64_t>(EntryId::first_own)))) {
      case EntryId::first_own: read_abbreviated_record(id); return Entry::record;
      case EntryId::plain_record: read_plain_record(); return Entry::record;
      case EntryId::end_block: return Entry::end;
      case EntryId::define_abbreviation: own_.push_back(read_abbreviation()); break;
      case EntryId::enter_block: {
        const uint64_t code = in_.variable(8);
        const uint64_t id_width = in_.variable(4);
        if (code >= static_cast<uint64_t>(BlockCode::top_level))
          stream_.fail_unknown(record.location, "block", code);
        if (id_width < 2 || id_width > kMaxFieldBits)
          fail_damaged(record.location, "a block's header is wrong");
        in_.align();
        const uint64_t words = in_.fixed(32);
        block = {static_cast<BlockCode>(code), static_cast<unsigned>(id_width),
                 in_.split(32 * words)};
        if (block.code != BlockCode::information) return Entry::block;
        BlockReader(stream_, block).read_block_information();
      }
    }
  }
}

// It holds abbreviations for other blocks, and names that only a dump needs.
void BlockReader::read_block_information() {
  constexpr unsigned kSetBlock = 1;
  std::vector<Abbreviation>* list = nullptr;
  for (;;) {
    record.location = in_.location();
    const auto id = in_.fixed(id_width_);
    if (id == static_cast<uint64_t>(EntryId::end_block)) return;
    if (id == static_cast<uint64_t>(EntryId::define_abbreviation) && list != nullptr) {
      list->push_back(read_abbreviation());
      continue;
    }
    if (id != static_cast<uint64_t>(EntryId::plain_record))
      fail_damaged(record.location, "its list of abbreviations is wrong");
    read_plain_record();
    if (record.code != kSetBlock) continue;
    const uint64_t code = record.next();
    if (code >= static_cast<uint64_t>(BlockCode::top_level))
      stream_.fail_unknown(record.location, "block", code);
    list = &stream_.shared_[code];
  }
}

BlockReader::Abbreviation BlockReader::read_abbreviation() {
  using enum Field::Kind;
  const auto require = [this](bool condition) {
    if (!condition) fail_damaged(record.location, "an abbreviation is wrong");
  };
  const uint64_t count = in_.variable(5);
  require(count > 0 && count <= kMaxFields);
  const std::span<Field> fields = stream_.fields_.allocate<Field>(count);
  for (size_t i = 0; i < count; ++i) {
    Field& field = fields[i];
    if (in_.fixed(1) != 0) {
      field = {literal, in_.variable(8)};
    } else {
      const uint64_t kind = in_.fixed(3);
      require(kind != 0 && kind <= static_cast<uint64_t>(blob));
      field = {static_cast<Field::Kind>(kind), 0};
    }
    if (field.kind == fixed || field.kind == variable) {
      field.value = in_.variable(5);
      require(field.value <= kMaxFieldBits && (field.kind == fixed || field.value != 1));
      if (field.value == 0) field.kind = literal;
    }
    if (field.kind == array) require(i > 0 && i + 2 == count);
    if (field.kind == blob) require(i > 0 && i + 1 == count && fields[i - 1].kind != array);
  }
  return fields;
}

uint64_t* BlockReader::room_for(size_t count) {
  std::vector<uint64_t>& numbers = stream_.numbers_;
  if (count > numbers.size()) numbers.resize(count + kMaxFields);
  return numbers.data();
}

uint64_t BlockReader::checked_count() {
  const uint64_t count = in_.variable(kNumberChunk);
  if (count > in_.left()) fail_damaged(record.location, "a record is longer than its block");
  return count;
}

void BlockReader::read_plain_record() {
  record.code = in_.variable(kNumberChunk);
  const std::span numbers = [this](size_t count) {
    return std::span(room_for(count), count);
  }(checked_count());
  Bits in = in_;  // A copy stays in registers.
  for (uint64_t& number : numbers) number = in.variable(kNumberChunk);
  in_ = in;
  record.rest = numbers;
  record.blob = {};
}

void BlockReader::read_abbreviated_record(uint64_t id) {
  using enum Field::Kind;
  const uint64_t index = id - static_cast<uint64_t>(EntryId::first_own);
  if (index >= shared_count_ + own_.size())
    fail_damaged(record.location, "a record uses an abbreviation that is not defined");
  const Abbreviation fields =
      index < shared_count_ ? (*shared_)[index] : own_[index - shared_count_];
  Bits in = in_;
  const auto scalar = [&in](const Field& field) -> uint64_t {
    if (field.kind == fixed) return in.fixed(field.value);
    if (field.kind == variable) return in.variable(field.value);
    return field.kind == literal ? field.value : kChar6[in.fixed(kNumberChunk)];
  };
  uint64_t* numbers = room_for(kMaxFields);
  size_t count = 0;
  record.blob = {};
  for (const Field& field : fields) {
    if (field.kind != array && field.kind != blob) {
      numbers[count++] = scalar(field);
      continue;
    }
    in_ = in;
    const uint64_t length = checked_count();
    in = in_;
    if (field.kind == blob) {
      in.align();
      record.blob = {in.split(8 * length).byte(), length};
      in.align();
    } else {
      numbers = room_for(count + length);
      if (fields.back().kind == literal) fail_damaged(record.location, "an array has no width");
      for (const size_t end = count + length; count < end;)
        numbers[count++] = scalar(fields.back());
    }
    break;
  }
  in_ = in;
  record.code = numbers[0];
  record.rest = {numbers + 1, count - 1};
}

}  // namespace wk::llvm::bitcode
