#pragma once

#include "append/sink.hpp"  // Deprecated: include that header instead.
