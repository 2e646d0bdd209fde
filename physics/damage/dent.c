// How deep an impact dents: Hertz's elastic contact up to the onset of yield, and indentation at a hardness
// of three times the yield strength beyond it.
#include "physics/damage/damage.h"
#include "physics/math/decay.h"

// The radius of an impactor, in m, that has no size: terrain or an exact mesh. And the least of any.
#define SURFACE_RADIUS 0.25
#define MIN_RADIUS 1e-3

// Of the part's smallest dimension.
#define DEPTH_CAP 0.25

// In 1/s: 95 percent of an elastic dent is gone in 0.6 s. What is left after this many seconds is dropped.
#define RECOVERY_RATE 5.0f
#define RECOVERY_SECONDS 2.0

// Newton's method, from within a factor of two.
static double fifth_root(double value) {
    if (!(value > 0.0)) {
        return 0.0;
    }
    int exponent = 0;
    (void)frexp(value, &exponent);
    double root = ldexp(1.0, exponent / 5);
    for (int i = 0; i < 16; i++) {
        root = 0.2 * (4.0 * root + value / (root * root * root * root));
    }
    return root;
}

// d = (15 U / (8 E* sqrt(R)))^(2/5)
static double elastic_depth(double energy, double modulus, double radius) {
    double root = fifth_root(15.0 * energy / (8.0 * modulus * sqrt(radius)));
    return root * root;
}

static double compliance_of(const PhysdMaterial *material) {
    double poisson = material->poisson_ratio;
    return (1.0 - poisson * poisson) / material->young_modulus;
}

typedef struct Imprint {
    double depth, radius; // m
    double yield_energy;  // J
} Imprint;

static Imprint imprint_of(const PhysdWorld *world, const Blow *blow) {
    const Compound *part = world_body_compound(world, blow->body);
    const Compound *other = world_body_compound(world, blow->other);
    const Piece *struck = &part->pieces[blow->piece];
    const Piece *impactor = &other->pieces[blow->other_piece];
    const PhysdMaterial *material = &part->colliders[struck->collider].material;
    double radius = impactor->shape.kind == SHAPE_SURFACE
                        ? SURFACE_RADIUS
                        : double_max(0.5 * vec3_smallest(piece_gauge(other, impactor).size), MIN_RADIUS);
    double modulus =
        1.0 / (compliance_of(material) + compliance_of(&other->colliders[impactor->collider].material));

    // Uy = 10 R^3 sy (sy / E*)^4
    double strength = material->yield_strength;
    double strain = strength / modulus;
    double yield_energy = 10.0 * radius * radius * radius * strength * (strain * strain) * (strain * strain);

    // Past yield, d^2 = dy^2 + (U - Uy) / (3 pi R sy), which goes on from the elastic depth without a step.
    double depth = elastic_depth(double_min(blow->energy, yield_energy), modulus, radius);
    if (blow->energy > yield_energy) {
        depth = sqrt(depth * depth + (blow->energy - yield_energy) / (3.0 * PI * radius * strength));
    }
    depth = double_min(depth, DEPTH_CAP * vec3_smallest(piece_gauge(part, struck).size));
    return (Imprint){depth, double_min(sqrt(2.0 * radius * depth), PHYSD_MAX_SIZE), yield_energy};
}

bool dent_as_faded(const PhysdWorld *world, const FadingDent *fading, PhysdDent *dent) {
    double seconds = (double)(world->state.tick - fading->tick) / world->state.settings.tick_rate;
    if (seconds >= RECOVERY_SECONDS) {
        return false;
    }
    *dent = fading->dent;
    dent->depth *= decay_over(RECOVERY_RATE, (float)seconds).remaining;
    return true;
}

static void keep_fading(PhysdWorld *world, Damage *damage, PhysdDent dent) {
    array_own(world, damage->fading);
    uint32_t kept = 0;
    for (uint32_t i = damage->fading.count == PHYSD_MAX_FADING_DENTS; i < damage->fading.count; i++) {
        if (dent_as_faded(world, &damage->fading.items[i], &(PhysdDent){0})) {
            damage->fading.items[kept++] = damage->fading.items[i];
        }
    }
    damage->fading.count = kept;
    *array_push(world, damage->fading) = (FadingDent){dent, world->state.tick};
}

static void keep_permanent(PhysdWorld *world, Damage *damage, PhysdDent dent) {
    array_own(world, damage->dents);
    if (damage->dents.count < PHYSD_MAX_DENTS) {
        *array_push(world, damage->dents) = dent;
        return;
    }
    PhysdDent *shallowest = damage->dents.items;
    for (PhysdDent *old = shallowest; old < damage->dents.items + damage->dents.count; old++) {
        shallowest = old->depth < shallowest->depth ? old : shallowest;
    }
    *shallowest = dent.depth > shallowest->depth ? dent : *shallowest;
}

void dent_make(PhysdWorld *world, const Blow *blow) {
    Imprint imprint = imprint_of(world, blow);
    PhysdDent dent = {vec3_add(blow->point, vec3_splat(0.0f)), blow->normal, (float)imprint.depth,
                      (float)imprint.radius};
    bool permanent = blow->energy > imprint.yield_energy;
    (permanent ? keep_permanent : keep_fading)(world, part_write(world, PART_DAMAGE, blow->body), dent);
    PhysdEvent *event = blow_announce(world, PHYSD_EVENT_DENT, blow);
    if (event != NULL) {
        event->damage.threshold = (float)double_min(imprint.yield_energy, 1e38);
        event->damage.depth = dent.depth;
        event->damage.radius = dent.radius;
        event->damage.permanent = permanent;
    }
}
