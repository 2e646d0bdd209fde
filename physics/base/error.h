// Filling in a PhysdError.
#ifndef PHYSICS_BASE_ERROR_H
#define PHYSICS_BASE_ERROR_H

#include "physd/base.h"

// Returns false, so that a check can end in `return error_set(...)`. `error` may be NULL.
__attribute__((format(printf, 4, 5))) bool error_set(PhysdError *error, PhysdStatus status, const char *field,
                                                     const char *format, ...);

// Says which element of a list an error that is already set is about. Returns false.
bool error_at_item(PhysdError *error, uint32_t item);

// True if the value is from `low` to `high`, which NaN never is.
bool error_check_range(PhysdError *error, const char *field, double value, double low, double high);

// True if each component is at most `limit` either side of zero.
bool error_check_vector(PhysdError *error, const char *field, PhysdPoint value, double limit);

#endif
