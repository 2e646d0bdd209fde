// One series over a short time, which is then doubled, serves under, over and at critical damping alike.
#include "physics/math/oscillator.h"

// The phase or decay for which SERIES_TERMS terms are as good as a float can hold.
#define SERIES_REACH 0.25
#define SERIES_TERMS 8

Oscillator oscillator_over(float stiffness, float rate, float seconds) {
    double k = stiffness, c = rate, time = seconds;
    int doublings = 0;
    while (c * time > SERIES_REACH || k * time * time > SERIES_REACH * SERIES_REACH) {
        time *= 0.5;
        doublings++;
    }
    // g is the response to a unit velocity, and h its integral. Each term follows from g'' = -k g - c g'.
    double earlier = 0.0, term = time, g = time, h = 0.5 * time * time;
    for (int n = 2; n <= SERIES_TERMS; n++) {
        double next = -(c * term + k * time * earlier / (n - 1)) * time / n;
        earlier = term;
        term = next;
        g += term;
        h += term * time / (n + 1);
    }
    for (int i = 0; i < doublings; i++) {
        double xx = 1.0 - k * h, vv = xx - c * g;
        h = h * (1.0 + xx) + g * g;
        g *= xx + vv;
    }
    double xx = 1.0 - k * h;
    return (Oscillator){(float)xx, (float)g, (float)h, (float)(-k * g), (float)(xx - c * g)};
}
