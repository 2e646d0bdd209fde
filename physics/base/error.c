// Filling in a PhysdError.
#include "physics/base/error.h"

#include "physics/math/vector.h"

#include <stdarg.h>
#include <stdio.h>

bool error_set(PhysdError *error, PhysdStatus status, const char *field, const char *format, ...) {
    if (error == NULL) {
        return false;
    }
    *error = (PhysdError){.status = status, .collider = -1};
    (void)snprintf(error->field, sizeof error->field, "%s", field);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return false;
}

bool error_at_item(PhysdError *error, uint32_t item) {
    if (error != NULL) {
        error->item = item;
    }
    return false;
}

bool error_check_range(PhysdError *error, const char *field, double value, double low, double high) {
    return (value >= low && value <= high) ||
           error_set(error, PHYSD_INVALID, field, "must be from %g to %g, got %g", low, high, value);
}

bool error_check_vector(PhysdError *error, const char *field, PhysdPoint value, double limit) {
    return point_within(value, limit) ||
           error_set(error, PHYSD_INVALID, field, "each component must be from %g to %g, got [%g, %g, %g]",
                     -limit, limit, value.x, value.y, value.z);
}
