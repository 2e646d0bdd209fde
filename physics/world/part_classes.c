// Every kind of part.
#include "physics/character/characters.h"
#include "physics/damage/damage.h"
#include "physics/liquid/liquids.h"
#include "physics/vehicle/vehicles.h"
#include "physics/world/parts.h"

extern const PartClass rig_class;

const PartClass *const part_classes[PART_KIND_COUNT] = {
    [PART_VEHICLE] = &vehicle_class,

    [PART_CHARACTER] = &character_class,

    [PART_DAMAGE] = &damage_class,

    [PART_LIQUID] = &liquid_class,

    [PART_RIG] = &rig_class,
};
