// Choosing among the copies of a function that a *.wide.c file gives, one for each instruction set.
#ifndef PHYSICS_BASE_ISA_H
#define PHYSICS_BASE_ISA_H

#include "physd/base.h"

// How many floats a vector holds: LANE_COUNT in that instruction set's copy of a file.
static inline uint32_t isa_lane_count(PhysdIsa isa) {
    return 4u << isa;
}

// In a *.wide.c file, ISA_SYMBOL(solve) is solve_baseline, solve_avx2 or solve_avx512.
#define ISA_JOIN(name, isa) name##_##isa
#define ISA_EXPAND(name, isa) ISA_JOIN(name, isa)
#define ISA_SYMBOL(name) ISA_EXPAND(name, ISA_NAME)

// ISA_DECLARE(FunctionType, solve) declares every copy, and ISA_CHOOSE(solve, isa) is one of them.
#if defined(__x86_64__) && defined(WITHOUT_AVX512)
#define ISA_DECLARE(Type, name) extern Type name##_baseline, name##_avx2
#define ISA_CHOOSE(name, isa) ((isa) == PHYSD_ISA_AVX2 ? name##_avx2 : name##_baseline)
#elif defined(__x86_64__)
#define ISA_DECLARE(Type, name) extern Type name##_baseline, name##_avx2, name##_avx512
#define ISA_CHOOSE(name, isa) \
    ((isa) == PHYSD_ISA_AVX2 ? name##_avx2 : (isa) == PHYSD_ISA_AVX512 ? name##_avx512 : name##_baseline)
#else
#define ISA_DECLARE(Type, name) extern Type name##_baseline
#define ISA_CHOOSE(name, isa) ((void)(isa), name##_baseline)
#endif

#endif
