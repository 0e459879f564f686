#include "support/error.h"

namespace wk {

void throw_error(Error::Kind kind, Location location, fmt::string_view format,
                 fmt::format_args arguments) {
  throw Error(kind, location, fmt::vformat(format, arguments));
}

}  // namespace wk
