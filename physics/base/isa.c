// Which instruction sets this processor has.
#include "physics/base/isa.h"

const char *physd_isa_name(PhysdIsa isa) {
    static const char *const names[PHYSD_ISA_COUNT] = {"baseline", "avx2", "avx512"};
    return names[isa];
}

bool physd_isa_available(PhysdIsa isa) {
#if defined(__x86_64__)
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi");
    if (isa == PHYSD_ISA_AVX2) {
        return avx2;
    }
#ifndef WITHOUT_AVX512
    if (isa == PHYSD_ISA_AVX512) {
        return avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
               __builtin_cpu_supports("avx512vl");
    }
#endif
#endif
    return isa == PHYSD_ISA_BASELINE;
}

PhysdIsa physd_isa_best(void) {
    if (physd_isa_available(PHYSD_ISA_AVX512)) {
        return PHYSD_ISA_AVX512;
    }
    return physd_isa_available(PHYSD_ISA_AVX2) ? PHYSD_ISA_AVX2 : PHYSD_ISA_BASELINE;
}
