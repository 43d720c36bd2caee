/* test: engine */
#include "base/suggest.h"

#include "base/compiler.h"
#include "check.h"

static const char *nearest(const char *typed)
{
    static const char *const known[] = {"n", "np", "host", "hostfile", "bind-to", "oversubscribe"};
    struct plait_suggestion suggestion = {.typed = typed};
    for (size_t i = 0; i < plait_countof(known); i++)
        plait_suggest(&suggestion, known[i]);
    return suggestion.best;
}

int main(void)
{
    CHECK_TEXT(nearest("hots"), "host");
    CHECK_TEXT(nearest("hostfle"), "hostfile");
    CHECK_TEXT(nearest("host-file"), "hostfile");
    CHECK_TEXT(nearest("BIND_TO"), "bind-to");
    CHECK_TEXT(nearest("ovresuscribed"), "oversubscribe");
    CHECK(!nearest("q"));
    CHECK(!nearest(""));
    CHECK(!nearest("map-by"));

    char endless[1000] = "";
    memset(endless, 'h', sizeof endless - 1);
    CHECK(!nearest(endless));
    return 0;
}
