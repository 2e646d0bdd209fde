// The series is summed over a short time, which is then doubled: no step subtracts nearly equal numbers.
#include "physics/math/decay.h"

// The rate times the time for which SERIES_TERMS terms are as good as a float can hold.
#define SERIES_REACH 0.125
#define SERIES_TERMS 6

Decay decay_damped(float rate, float seconds) {
    double time = seconds;
    int doublings = 0;
    while (rate * time > SERIES_REACH) {
        time *= 0.5;
        doublings++;
    }
    double x = rate * time;
    double series = 1.0; // 2 (exp(-x) - 1 + x) / x^2
    for (int n = SERIES_TERMS + 2; n > 2; n--) {
        series = 1.0 - series * x / n;
    }
    double second = 0.5 * series * time * time;
    double first = time - rate * second;
    double remaining = 1.0 - rate * first;
    for (int i = 0; i < doublings; i++) {
        second = 2.0 * second + first * first;
        first *= 1.0 + remaining;
        remaining *= remaining;
    }
    return (Decay){(float)remaining, (float)first, (float)second};
}
