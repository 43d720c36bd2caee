/* Mutates a parameter file. Whatever comes of it is either refused with the file's name, or read
 * into settings that keep the format's promises.
 * test: engine */
#include "base/error.h"
#include "base/param_parse.h"
#include "check.h"
#include "mutate.h"

enum { ROUNDS = 100000 };

static const char sample[] =
    "\357\273\277# site\r\nbtl = \"^tcp\" # why\n\n\tlimit=64k\rflag = 'on'";

static int take(const struct plait_param_reader *reader, int line, const char *name,
                const char *value)
{
    int *last_line = reader->state;
    CHECK(line > *last_line);
    *last_line = line;
    CHECK(*name && !strpbrk(name, "=# \t\r\n"));
    CHECK(!strpbrk(value, "\r\n"));
    for (enum plait_param_type type = PLAIT_VALUE_BOOL; type <= PLAIT_VALUE_SIZE; type++) {
        struct plait_param_row row = {.type = type, .maximum = 1 << 20};
        int64_t number = -1;
        if (plait_param_parse_value(&row, value, &number))
            CHECK(number >= 0 && number <= row.maximum);
    }
    return PLAIT_OK;
}

int main(void)
{
    int refused = 0, with_settings = 0;
    check_seed(1);
    for (int round = 0; round < ROUNDS; round++) {
        char text[MUTATE_ROOM + 1];
        size_t length = sizeof sample - 1;
        memcpy(text, sample, sizeof sample);
        for (int64_t edits = 1 + check_below(6); edits > 0; edits--)
            length = mutate(text, length, "=#\"' \t\r\n\357\273\277\302\240-0x99999kmg");

        /* A copy of the exact size, so that a sanitizer sees a read past the end. */
        char *exact = calloc(length + 1, 1);
        CHECK(exact);
        memcpy(exact, text, length);
        int last_line = 0;
        struct plait_param_reader reader = {
            .path = "fuzzed", .lenient = round % 2, .take = take, .state = &last_line};
        if (plait_param_parse_text(&reader, exact, length)) {
            CHECK(!reader.lenient);
            CHECK_CONTAINS(plait_error_text(), "fuzzed");
            refused++;
        }
        with_settings += last_line > 0;
        free(exact);
    }
    CHECK(refused > ROUNDS / 10 && with_settings > ROUNDS / 10);
    return 0;
}
