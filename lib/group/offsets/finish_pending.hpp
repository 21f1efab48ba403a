#pragma once

#include "group/offsets/pending.hpp"  // Deprecated: include that header instead.
