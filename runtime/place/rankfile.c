#include "runtime/place/rankfile.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "runtime/place/textfile.h"
#include "runtime/process/words.h"

#define FORM "write rank N=HOST slot=LIST, as in rank 0=node1 slot=0-3"

struct reading {
    struct plait_wishes *wishes;
    struct plait_roster *roster;
};

/* A list may have blanks after its commas. */
static char *join_list(const char *start, char **words)
{
    char *list = plait_must(strdup(start));
    for (; *words; words++) {
        bool continued = *list && strchr(",;", list[strlen(list) - 1]);
        char *longer = plait_format("%s%s%s", list, continued ? "" : " ", *words);
        free(list);
        list = longer;
    }
    return list;
}

static int take_rank(char **words, int line, void *state)
{
    struct plait_wishes *wishes = ((struct reading *)state)->wishes;
    struct plait_roster *roster = ((struct reading *)state)->roster;
    char *host = words[1];
    const char *number = strsep(&host, "=");
    if (strcasecmp(words[0], "rank") != 0 || !host)
        return plait_fail(PLAIT_ERR_ARG, "cannot read '%.60s %.60s'; " FORM, words[0],
                          number ? number : "");
    struct plait_pin pin = {.host = roster->count, .line = line};
    if (plait_read_number("the rank", number, 0, PLAIT_MAX_RANKS - 1, &pin.rank) ||
        plait_roster_add(roster, host))
        return PLAIT_ERR_ARG;
    struct plait_mention *mention = &roster->mentions[pin.host];
    mention->line = line;
    if (mention->slots ||
        (mention->kind != PLAIT_MENTION_NAME && mention->kind != PLAIT_MENTION_NTH))
        return plait_fail(PLAIT_ERR_ARG, "'%.100s' is not one host; " FORM, host);
    if (words[2]) {
        const char *list = plait_setting_value(words[2], "slot slots");
        if (!list)
            return plait_fail(PLAIT_ERR_ARG, "cannot read '%.100s'; " FORM, words[2]);
        pin.slots = join_list(list, words + 3);
    }
    wishes->pins = plait_grow(wishes->pins, wishes->pin_count, sizeof pin);
    wishes->pins[wishes->pin_count++] = pin;
    return pin.slots ? plait_cpu_list_check(pin.slots) : PLAIT_OK;
}

static int compare_pins(const void *left, const void *right)
{
    const struct plait_pin *a = left, *b = right;
    return a->rank != b->rank ? a->rank - b->rank : a->line - b->line;
}

int plait_rankfile_read(struct plait_wishes *wishes, struct plait_roster *roster)
{
    roster->path = wishes->file;
    if (plait_textfile_read(&(struct plait_textfile){.kind = "rankfile",
                                                     .path = wishes->file,
                                                     .take = take_rank,
                                                     .state = &(struct reading){wishes, roster}}))
        return PLAIT_ERR_ARG;
    qsort(wishes->pins, wishes->pin_count, sizeof *wishes->pins, compare_pins);
    for (int rank = 0; rank < wishes->pin_count; rank++) {
        const struct plait_pin *pin = &wishes->pins[rank];
        if (pin->rank == rank)
            continue;
        if (pin->rank < rank)
            plait_error_describe(PLAIT_ERR_ARG, "rank %d is on line %d too; keep one", pin->rank,
                                 pin[-1].line);
        else
            plait_error_describe(PLAIT_ERR_ARG, "there is a rank %d but no rank %d; add its line",
                                 pin->rank, rank);
        return plait_textfile_blame(wishes->file, pin->line);
    }
    return PLAIT_OK;
}
