// Shortest round-trip digits by Raffaello Giulietti's Schubfach method. Over the magnitudes that physics
// prints, the products fit 128 bits and are exact, so its tables are not needed; libc takes the rest.
#include "protocol/json/number.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef unsigned __int128 Wide;

enum {
    MAX_PLACES = 31,          // 5^31 times a 55-bit significand fits 128 bits
    MAX_PLAIN_DIGITS = 17,    // before the point; longer numbers take an exponent
    MAX_LEADING_ZEROS = 4,    // after the point
    LOG10_2_Q20 = 315653,     // log10(2) 2^20
    LOG10_4_3RDS_Q20 = 131008 // log10(4/3) 2^20
};

// digits * 10^exponent
typedef struct Decimal {
    uint64_t digits;
    int exponent;
} Decimal;

size_t number_format_uint(char *text, uint64_t value) {
    char digits[20];
    size_t start = sizeof digits;
    do {
        digits[--start] = (char)('0' + value % 10);
        value /= 10;
    } while (value > 0);
    memcpy(text, digits + start, sizeof digits - start);
    return sizeof digits - start;
}

static Wide power_of_five(int exponent) {
    Wide power = 1;
    for (Wide square = 5; exponent > 0; exponent >>= 1, square *= square) {
        power *= exponent & 1 ? square : 1;
    }
    return power;
}

// For magnitude = significand * 2^exponent, of `precision` bits. False outside the exact range.
static bool shortest_exact(double magnitude, int precision, Decimal *decimal) {
    uint64_t bits;
    memcpy(&bits, &magnitude, sizeof bits);
    uint64_t fraction = bits & ((1ULL << 52) - 1);
    uint64_t significand = (fraction | 1ULL << 52) >> (53 - precision);
    int exponent = (int)(bits >> 52) - 1022 - precision;
    if (exponent > 0) {
        return false;
    }

    // Scale by 10^places, so that the interval that rounds to this value is from 1 to 10 wide. Below a power
    // of two the interval is narrower.
    bool narrow = fraction == 0;
    int places = (-exponent * LOG10_2_Q20 + (narrow ? LOG10_4_3RDS_Q20 : 0) + (1 << 20) - 1) >> 20;
    if (places > MAX_PLACES) {
        return false;
    }
    Wide scale = power_of_five(places);
    int shift = 2 - exponent - places;
    Wide value = scale * significand * 4;
    Wide open = significand & 1; // a tie reads back to the even neighbour
    Wide low = value - (narrow ? scale : 2 * scale) + open;
    Wide high = value + 2 * scale - open;
    uint64_t least = (uint64_t)((low - 1) >> shift) + 1;
    uint64_t most = (uint64_t)(high >> shift);

    // The interval holds at most one multiple of ten, and that is shortest. Otherwise take the nearest.
    uint64_t digits = most / 10 * 10;
    if (digits < least) {
        digits = (uint64_t)((value + ((Wide)1 << (shift - 1))) >> shift);
        digits = digits < least ? least : digits;
        digits = digits > most ? most : digits;
    }
    *decimal = (Decimal){digits, -places};
    return true;
}

// A float is read back through a double, as the JSON reader does.
static Decimal shortest_by_trial(double magnitude, int precision) {
    char text[NUMBER_BYTES];
    int places = -1;
    double back;
    do {
        snprintf(text, sizeof text, "%.*e", ++places, magnitude);
        back = precision == 24 ? (float)strtod(text, NULL) : strtod(text, NULL);
    } while (back != magnitude);
    Decimal decimal = {0};
    const char *next = text;
    for (; *next != 'e'; next++) {
        decimal.digits = *next == '.' ? decimal.digits : decimal.digits * 10 + (uint64_t)(*next - '0');
    }
    decimal.exponent = (int)strtol(next + 1, NULL, 10) - places;
    return decimal;
}

static char *put(char *text, const char *digits, int count) {
    memcpy(text, digits, (size_t)count);
    return text + count;
}

static char *put_decimal(char *text, Decimal decimal) {
    static const char zeros[] = "00000000000000000";
    for (; decimal.digits % 10 == 0; decimal.exponent++) {
        decimal.digits /= 10;
    }
    char digits[NUMBER_BYTES];
    int count = (int)number_format_uint(digits, decimal.digits);
    int point = count + decimal.exponent;
    if (point >= count && point <= MAX_PLAIN_DIGITS) {
        return put(put(text, digits, count), zeros, point - count);
    }
    if (point > 0 && point < count) {
        return put(put(put(text, digits, point), ".", 1), digits + point, count - point);
    }
    if (point <= 0 && -point <= MAX_LEADING_ZEROS) {
        return put(put(put(text, "0.", 2), zeros, -point), digits, count);
    }
    text = put(put(put(text, digits, 1), ".", count > 1), digits + 1, count - 1);
    text = put(text, "e-", point > 0 ? 1 : 2);
    return text + number_format_uint(text, (uint64_t)abs(point - 1));
}

static size_t format_real(char *text, double value, int precision) {
    bool negative = signbit(value) != 0;
    char *end = put(text, "-", negative);
    if (value == 0) {
        // Many parsers read "-0" as the integer 0, and would hand back other bits.
        return (size_t)(put(end, "0.0", negative ? 3 : 1) - text);
    }
    Decimal decimal = {0};
    if (!shortest_exact(fabs(value), precision, &decimal)) {
        decimal = shortest_by_trial(fabs(value), precision);
    }
    return (size_t)(put_decimal(end, decimal) - text);
}

size_t number_format_double(char *text, double value) {
    return format_real(text, value, 53);
}

size_t number_format_float(char *text, float value) {
    return format_real(text, value, 24);
}
