#include "offload/unit.h"

#include <cstring>

#include "launch/archive.h"

MSGPACK_ADD_ENUM(wk::fir::Shape::Kind)
MSGPACK_ADD_ENUM(wk::offload::UnitLoop::Kind)
WK_MEMBERS(fir::Shape::Link, x.offset, x.kind, x.target, x.target_bytes, x.is_plain, x.name)
WK_MEMBERS(fir::Shape, x.bytes, x.links, x.has_addresses)
WK_MEMBERS(offload::UnitLoop, x.kind, x.where, x.id, x.reason, x.block_shape, x.result_bytes,
           x.results, x.was_warned)
WK_MEMBERS(offload::UnitVariable, x.bytes, x.shape, x.is_plain, x.text)
WK_MEMBERS(offload::Unit, x.code, x.shapes, x.variables, x.loops)

namespace wk::offload {
namespace {

// A unit is this mark, a header and its bytes. Searching for it spares parsing ELF and archives.
constexpr std::string_view kMark = "\x89wavekiln unit\r\n\x1a";
constexpr uint64_t kVersion = 1;
struct Header {
  uint64_t version;
  uint64_t bytes;
};

}  // namespace

std::string write_unit(const Unit& unit) {
  const std::string bytes = launch::to_bytes(unit);
  const Header header{kVersion, bytes.size()};
  return std::string(kMark).append(reinterpret_cast<const char*>(&header), sizeof header) + bytes;
}

std::vector<Unit> find_units(std::string_view file, std::string_view name) {
  std::vector<Unit> units;
  for (size_t at = file.find(kMark); at != std::string_view::npos; at = file.find(kMark)) {
    file.remove_prefix(at + kMark.size());
    Header header{};
    std::memcpy(&header, file.data(), std::min(sizeof header, file.size()));
    if (header.version > kVersion)
      fail({}, "'{}' is from a later Wavekiln; compile it again", name);
    if (file.size() < sizeof header || header.bytes > file.size() - sizeof header)
      fail({}, "'{}' is cut short; compile it again", name);
    units.push_back(launch::from_bytes<Unit>(file.substr(sizeof header, header.bytes)));
    file.remove_prefix(sizeof header + header.bytes);
  }
  return units;
}

}  // namespace wk::offload
