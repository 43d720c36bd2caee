/* Replies, mappings and values of a PMI server: clean ones against a model, then mutated.
 * test: engine */
#include "check.h"
#include "runtime/client/pmi_text.h"

enum { ROUNDS = 30000, MOST_RANKS = 40, TEXT = 512 };

/* In a block of just its size, so that a sanitizer sees a read beyond it. */
static char *mutate(const char *text)
{
    static const char edits[] = "0199af(),=+.- \xff";
    char copy[TEXT + 40];
    snprintf(copy, TEXT, "%s", text);
    for (int64_t left = 1 + check_below(3); left > 0 && *copy; left--) {
        char *place = copy + check_below((int64_t)strlen(copy));
        size_t added = check_below(2) ? 0 : (size_t)check_below(12);
        memmove(place + added, place, strlen(place) + 1);
        memset(place, edits[check_below(sizeof edits)], added + 1);
    }
    char *exact = strdup(copy);
    CHECK(exact);
    return exact;
}

static int fuzz_reply(void)
{
    char line[TEXT], field[8];
    int sent = (int)check_below(INT64_C(1) << check_below(32)) * (check_below(2) ? 1 : -1), got;
    snprintf(line, sizeof line, "cmd=maxes  xrc=7 rcx=8 rc=%d value=a=b empty=", sent);
    CHECK(plait_pmi_read_number(line, "rc", &got));
    CHECK_EQUAL(got, sent);
    CHECK(plait_pmi_read_field(line, "value", field, 4));
    CHECK_TEXT(field, "a=b");
    CHECK(!plait_pmi_read_field(line, "value", field, 3) &&
          !plait_pmi_read_field(line, "a", field, 8));
    CHECK(!plait_pmi_read_number(line, "empty", &got) && !plait_pmi_read_number(line, "cmd", &got));

    char *text = mutate(line);
    if (plait_pmi_read_field(text, "cmd", field, sizeof field))
        CHECK(strstr(text, field) && !strchr(field, ' '));
    bool accepted = plait_pmi_read_number(text, "rc", &got);
    if (accepted) {
        CHECK(plait_pmi_read_field(text, "rc", line, sizeof line));
        CHECK_EQUAL(got, strtoll(line, NULL, 10));
    }
    free(text);
    return accepted;
}

static int fuzz_mapping(void)
{
    char clean[TEXT] = "(vector";
    int model[MOST_RANKS], count = 0, length = (int)strlen(clean);
    for (int64_t blocks = 1 + check_below(4); blocks > 0; blocks--) {
        int first = (int)check_below(4), span = 1 + (int)check_below(3),
            each = 1 + (int)check_below(3);
        length += snprintf(clean + length, TEXT - length, ",(%d,%d,%d)", first, span, each);
        for (int host = first; host < first + span; host++)
            for (int i = 0; i < each; i++)
                model[count++] = host;
    }
    clean[length] = ')';
    int size = 6 + (int)check_below(MOST_RANKS), *hosts = malloc(size * sizeof *hosts);
    CHECK(count > 0 && hosts && plait_pmi_read_mapping(clean, size, hosts));
    for (int rank = 0; rank < size; rank++)
        CHECK_EQUAL(hosts[rank], model[rank % count]);

    char *text = mutate(clean);
    memset(hosts, -1, size * sizeof *hosts);
    bool accepted = plait_pmi_read_mapping(text, size, hosts);
    for (int rank = 0; accepted && rank < size; rank++)
        CHECK(hosts[rank] >= 0 && hosts[rank] < size);
    free(text);
    free(hosts);
    return accepted;
}

static int fuzz_part(void)
{
    unsigned char sent[20], got[sizeof sent];
    size_t count = (size_t)check_below(sizeof sent + 1), size = count;
    for (size_t i = 0; i < count; i++)
        sent[i] = (unsigned char)check_random();
    bool follows = count && check_below(2), more;
    char clean[TEXT];
    plait_pmi_write_part(sent, count, follows, clean);
    CHECK(plait_pmi_read_part(clean, got, &size, &more));
    CHECK(size == count && more == follows && memcmp(got, sent, count) == 0);

    char *text = mutate(clean);
    size = sizeof got;
    bool accepted = plait_pmi_read_part(text, got, &size, &more);
    if (accepted) {
        CHECK(size <= sizeof got && (size || !more));
        plait_pmi_write_part(got, size, more, clean);
        CHECK_TEXT(clean, text);
    }
    free(text);
    return accepted;
}

int main(void)
{
    int hosts[2];
    CHECK(!plait_pmi_read_mapping("(vector,(0,2147483647,0))", 2, hosts));
    CHECK(!plait_pmi_read_mapping("(vector,(2147483647,2147483647,2147483647))", 2, hosts));

    int (*const fuzzers[])(void) = {fuzz_reply, fuzz_mapping, fuzz_part};
    check_seed(1);
    for (size_t i = 0; i < sizeof fuzzers / sizeof *fuzzers; i++) {
        int accepted = 0;
        for (int round = 0; round < ROUNDS; round++)
            accepted += fuzzers[i]();
        CHECK(accepted > 100 && accepted < ROUNDS - 100);
    }
    return 0;
}
