/* test: engine */
#include "base/param_parse.h"

#include "base/error.h"
#include "check.h"

#define REFUSED INT64_MIN

static int64_t parse(enum plait_param_type type, const char *text)
{
    struct plait_param_row row = {.type = type, .minimum = -5, .maximum = INT64_C(1) << 40};
    int64_t number = 0;
    return plait_param_parse_value(&row, text, &number) ? number : REFUSED;
}

static void check_values(void)
{
    static const struct {
        enum plait_param_type type;
        const char *text;
        int64_t number;
    } cases[] = {
        {PLAIT_VALUE_BOOL, "1", 1},
        {PLAIT_VALUE_BOOL, "TRUE", 1},
        {PLAIT_VALUE_BOOL, "no", 0},
        {PLAIT_VALUE_BOOL, "disabled", 0},
        {PLAIT_VALUE_BOOL, "maybe", REFUSED},
        {PLAIT_VALUE_BOOL, "", REFUSED},
        {PLAIT_VALUE_INT, "-5", -5},
        {PLAIT_VALUE_INT, "-6", REFUSED},
        {PLAIT_VALUE_INT, "010", 10},
        {PLAIT_VALUE_INT, "0x10", 16},
        {PLAIT_VALUE_INT, "0x", REFUSED},
        {PLAIT_VALUE_INT, "1.5", REFUSED},
        {PLAIT_VALUE_INT, "1,000", REFUSED},
        {PLAIT_VALUE_INT, "1 000", REFUSED},
        {PLAIT_VALUE_INT, "4k", REFUSED},
        {PLAIT_VALUE_INT, "", REFUSED},
        {PLAIT_VALUE_INT, "18446744073709551617", REFUSED},
        {PLAIT_VALUE_SIZE, "4k", 4096},
        {PLAIT_VALUE_SIZE, "3 MiB", 3145728},
        {PLAIT_VALUE_SIZE, "8GB", 8589934592},
        {PLAIT_VALUE_SIZE, "1024g", 1099511627776},
        {PLAIT_VALUE_SIZE, "1025g", REFUSED},
        {PLAIT_VALUE_SIZE, "17179869184g", REFUSED},
        {PLAIT_VALUE_SIZE, "4kk", REFUSED},
        {PLAIT_VALUE_SIZE, "k", REFUSED},
    };
    for (size_t i = 0; i < plait_countof(cases); i++)
        check_equal(__FILE__, __LINE__, cases[i].text, parse(cases[i].type, cases[i].text),
                    cases[i].number);

    char text[PLAIT_PARAM_VALUE_LIMIT + 2] = "";
    memset(text, 'x', PLAIT_PARAM_VALUE_LIMIT);
    CHECK_EQUAL(parse(PLAIT_VALUE_TEXT, text), 0);
    text[PLAIT_PARAM_VALUE_LIMIT] = 'x';
    CHECK_EQUAL(parse(PLAIT_VALUE_TEXT, text), REFUSED);

    struct plait_param_row row = {.type = PLAIT_VALUE_SIZE, .minimum = 100, .maximum = 3 << 20};
    plait_param_describe_values(&row, text, sizeof text);
    CHECK_TEXT(text, "a size from 100 to 3m");
}

static char taken[256];

static int take(const struct plait_param_reader *reader, int line, const char *name,
                const char *value)
{
    (void)reader;
    size_t used = strlen(taken);
    snprintf(taken + used, sizeof taken - used, "%d:%s=%s;", line, name, value);
    return PLAIT_OK;
}

/* The settings that were read, or the error's text. */
static const char *read_text(const char *text, bool lenient)
{
    char copy[256];
    snprintf(copy, sizeof copy, "%s", text);
    taken[0] = '\0';
    struct plait_param_reader reader = {.path = "file", .lenient = lenient, .take = take};
    return plait_param_parse_text(&reader, copy, strlen(copy)) ? plait_error_text() : taken;
}

static void check_files(void)
{
    static const char *const alike[] = {
        "a = 1\n\nb = x y\n",
        "a=1\n\nb=x y",
        "a = 1\r\n\r\nb = x y\r\n",
        "a = 1\r\rb = x y\r",
        "\357\273\277a = 1\n\n\357\273\277b = x y\n",
        "\ta\t=\t1\t\n \t\n  b =  x y  \n\n\n",
        "a\302\240=\302\2401\302\240\n\302\240\nb = x y\n",
        "a = 1 # one\n# b = 2\nb = x y#z\n",
        "a = '1'\n\nb = \"x y\" # quoted\n",
    };
    for (size_t i = 0; i < plait_countof(alike); i++)
        CHECK_TEXT(read_text(alike[i], false), "1:a=1;3:b=x y;");
    CHECK_TEXT(read_text("a =\nb = \" #'\"\nc = d=e", false), "1:a=;2:b= #';3:c=d=e;");
    CHECK_TEXT(read_text("", false), "");

    CHECK_CONTAINS(read_text("a = 1\r\nb 2\r\n", false), "file, line 2: cannot read \"b 2\"");
    CHECK_CONTAINS(read_text("= 1", false), "write name = value");
    CHECK_CONTAINS(read_text("a b = 1", false), "write name = value");
    CHECK_CONTAINS(read_text("a = \"1", false), "one pair of quotes");
    CHECK_CONTAINS(read_text("a = \"1\" 2", false), "one pair of quotes");
    CHECK_TEXT(read_text("-x A=b\na = 1", true), "2:a=1;");
}

int main(void)
{
    check_values();
    check_files();
    return 0;
}
