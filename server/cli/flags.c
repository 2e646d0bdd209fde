// Parses a command's options with getopt_long, and prints its help.
#include "server/cli/flags.h"

#include "server/cli/commands.h"
#include "server/log.h"

#include <assert.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    FIRST_FLAG_CODE = 256, // getopt's codes below this are letters
    HELP_COLUMN = 26,
};

#define LARGEST_WHOLE_NUMBER 0x1p53

static const char *const byte_units[] = {"", "K", "M", "G"};

void flags_add(Flags *flags, Flag flag) {
    assert(flags->count < MAX_FLAGS);
    flags->items[flags->count++] = flag;
}

static void print_default(const Flag *flag) {
    if (flag->bytes && *flag->bytes > 0) {
        size_t amount = *flag->bytes, unit = 0;
        for (; amount % 1024 == 0 && unit + 1 < sizeof byte_units / sizeof *byte_units; unit++) {
            amount /= 1024;
        }
        printf(" (default %zu%s)", amount, byte_units[unit]);
        return;
    }
    double value = flag->count ? *flag->count : flag->large_count ? (double)*flag->large_count : 0;
    value = flag->number ? *flag->number : value;
    if (value > 0) {
        printf(" (default %.15g)", value);
    }
}

static void flags_print_help(const Flags *flags) {
    printf("Usage: physd %s\n\n%s\n\n", flags->usage, flags->about);
    for (size_t i = 0; i < flags->count; i++) {
        const Flag *flag = &flags->items[i];
        int width = flag->letter ? printf("  -%c, ", flag->letter) : printf("  ");
        width += printf("--%s %s ", flag->name, flag->value ? flag->value : "");
        printf("%*s%s", width < HELP_COLUMN ? HELP_COLUMN - width : 0, "", flag->help);
        print_default(flag);
        putchar('\n');
    }
}

// Takes "64M", "64MB" and "64MiB" alike. NAN for anything else.
static double scale_of_unit(const char *text) {
    double scale = 1;
    for (size_t unit = 0; unit < sizeof byte_units / sizeof *byte_units; unit++) {
        size_t size = strlen(byte_units[unit]);
        if (strncasecmp(text, byte_units[unit], size) == 0 &&
            (!text[size] || strcasecmp(text + size, "B") == 0 || strcasecmp(text + size, "iB") == 0)) {
            return scale;
        }
        scale *= 1024;
    }
    return NAN;
}

static bool flag_set_number(Flag *flag, const char *text) {
    char *end = NULL;
    double value = strtod(text, &end);
    value *= flag->bytes ? scale_of_unit(end) : *end ? NAN : 1;
    double most = flag->count ? UINT32_MAX : LARGEST_WHOLE_NUMBER;
    if (end == text || !(value >= flag->least && value <= most) || (!flag->number && value != floor(value))) {
        return log_error("--%s: must be %s from %.15g to %.0f, got '%s'", flag->name,
                         flag->bytes    ? "a number of bytes, such as 65536, 64K, 64M or 4G,"
                         : flag->number ? "a number"
                                        : "a whole number",
                         flag->least, most, text);
    }
    if (flag->count) {
        *flag->count = (uint32_t)value;
    } else if (flag->large_count) {
        *flag->large_count = (uint64_t)value;
    } else if (flag->bytes) {
        *flag->bytes = (size_t)value;
    } else if (flag->number) {
        *flag->number = value;
    }
    return true;
}

static bool flag_set(Flag *flag, const char *text) {
    if (flag->given && !flag->list) {
        return log_error("--%s: may be given only once", flag->name);
    }
    flag->given = true;
    if (flag->on) {
        *flag->on = true;
    } else if (flag->text) {
        *flag->text = text;
    } else if (!flag->list) {
        return flag_set_number(flag, text);
    } else if (flag->list->count == MAX_FLAG_REPEATS) {
        return log_error("--%s: may be given at most %d times", flag->name, MAX_FLAG_REPEATS);
    } else {
        flag->list->items[flag->list->count++] = text;
    }
    return true;
}

static Flag *flags_find(Flags *flags, int code) {
    for (size_t i = 0; i < flags->count; i++) {
        if (code == FIRST_FLAG_CODE + (int)i || code == flags->items[i].letter) {
            return &flags->items[i];
        }
    }
    return NULL;
}

static bool flags_read(Flags *flags, int argc, char **argv) {
    struct option options[MAX_FLAGS + 2] = {{"help", no_argument, NULL, 'h'}};
    char letters[2 * MAX_FLAGS + 3] = ":h";
    for (size_t i = 0; i < flags->count; i++) {
        const Flag *flag = &flags->items[i];
        options[i + 1] = (struct option){flag->name, flag->value != NULL, NULL, FIRST_FLAG_CODE + (int)i};
        if (flag->letter) {
            size_t used = strlen(letters);
            letters[used] = flag->letter;
            letters[used + 1] = flag->value ? ':' : '\0';
        }
    }
    for (int code = 0; (code = getopt_long(argc, argv, letters, options, NULL)) != -1;) {
        Flag *flag = flags_find(flags, code);
        if (code == 'h') {
            flags->wants_help = true;
        } else if (!flag) {
            bool unknown_letter = code == '?' && optopt > 0 && optopt < FIRST_FLAG_CODE;
            return log_error("%s '%s'; see `physd %s --help`",
                             code == ':' ? "no value after" : "unknown option",
                             unknown_letter ? (char[]){'-', (char)optopt, 0} : argv[optind - 1], argv[0]);
        } else if (!flag_set(flag, optarg)) {
            return false;
        }
    }
    flags->operands = argv + optind;
    flags->operand_count = argc - optind;
    return flags->operand_count <= flags->max_operands ||
           log_error("unexpected argument '%s'; usage: physd %s", flags->operands[flags->max_operands],
                     flags->usage);
}

bool flags_parse(Flags *flags, int argc, char **argv, int *status) {
    bool valid = flags_read(flags, argc, argv);
    *status = valid ? EXIT_SUCCESS : EXIT_CANNOT_RUN;
    if (valid && flags->wants_help) {
        flags_print_help(flags);
    }
    return valid && !flags->wants_help;
}
