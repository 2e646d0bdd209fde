// Trigonometry from IEEE arithmetic alone, so that it gives the same bits everywhere.
#include "physics/math/rotation.h"

// Pi / 2 in two parts. The first has 33 bits, so its product with a count of quarter turns is exact.
#define QUARTER_TURN_HIGH 1.57079632673412561417
#define QUARTER_TURN_LOW 6.07710050650619224932e-11

// A Taylor series within an eighth of a turn: `first` is 1 for the cosine, 2 for the sine over x.
static double alternating_series(double x, int first) {
    double sum = 1.0;
    for (int n = first + 16; n >= first; n -= 2) {
        sum = 1.0 - sum * (x * x) / (double)(n * (n + 1));
    }
    return sum;
}

static double sine_plus_quarters(double angle, int extra_quarters) {
    double wrapped = fabs(angle) < 1e6 ? angle : fmod(angle, 2.0 * PI); // fmod is exact
    if (isnan(wrapped)) {
        return wrapped;
    }
    double quarters = floor(wrapped * (2.0 / PI) + 0.5);
    double rest = (wrapped - quarters * QUARTER_TURN_HIGH) - quarters * QUARTER_TURN_LOW;
    unsigned quadrant = (unsigned)((int)quarters + extra_quarters) & 3u;
    double value = quadrant & 1u ? alternating_series(rest, 1) : rest * alternating_series(rest, 2);
    return quadrant & 2u ? -value : value;
}

double physd_sin(double angle) {
    return sine_plus_quarters(angle, 0);
}
double physd_cos(double angle) {
    return sine_plus_quarters(angle, 1);
}

// For a ratio from 0 to 1. Halving the angle twice brings it to where the series is short.
static double arc_tangent(double ratio) {
    double half = ratio / (1.0 + sqrt(1.0 + ratio * ratio));
    double quarter = half / (1.0 + sqrt(1.0 + half * half));
    double sum = 0.0;
    for (int n = 23; n >= 1; n -= 2) {
        sum = 1.0 / (double)n - sum * (quarter * quarter);
    }
    return 4.0 * quarter * sum;
}

double physd_atan2(double y, double x) {
    double across = fabs(x);
    double up = fabs(y);
    if (across == 0.0 && up == 0.0) {
        return 0.0;
    }
    double acute = up <= across ? arc_tangent(up / across) : 0.5 * PI - arc_tangent(across / up);
    double angle = x < 0.0 ? PI - acute : acute;
    return y < 0.0 ? -angle : angle;
}
