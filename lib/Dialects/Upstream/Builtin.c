// The builtin dialect. Its one op that matters carries unsigned scalars to and from arith.
#include "Dialects/Known.h"
#include "Support/Checked.h"

static const OpInfo OPS[] = {
    {.name = "builtin.unrealized_conversion_cast", .role = ROLE_RELABEL},
};

const Dialect BUILTIN_DIALECT = {.name = "builtin", .ops = OPS, .opCount = COUNT_OF(OPS)};
