// The `state` of a soft body: its portable form, as a scene has it.
#ifndef PROTOCOL_SOFT_FORM_H
#define PROTOCOL_SOFT_FORM_H

#include "physd/soft_form.h"
#include "protocol/schema/schema.h"

extern const Type soft_form_type; // a pointer to a PhysdSoftForm

void soft_form_write(JsonWriter *json, const char *key, const PhysdWorld *physics, PhysdBodyId id);

#endif
