/* Cards and places, as the transports ask for them.
 * test: engine ranks=0,1,5 */
#include <unistd.h>

#include "base/error.h"
#include "check.h"
#include "runtime/client/client.h"

static size_t make_card(int64_t rank, unsigned char card[PLAIT_CARD_LIMIT])
{
    size_t size = rank == 0 ? PLAIT_CARD_LIMIT : (size_t)rank - 1;
    for (size_t i = 0; i < size; i++)
        card[i] = (unsigned char)(i * 7 + rank);
    return size;
}

int main(void)
{
    CHECK_EQUAL(plait_client_start(), PLAIT_OK);
    const struct plait_job *job = plait_client_job();
    struct plait_name name = job->self.name;
    unsigned char want[PLAIT_CARD_LIMIT + 1] = {0}, got[PLAIT_CARD_LIMIT];
    CHECK_EQUAL(plait_client_publish(want, sizeof want), PLAIT_ERR_INTERN);
    /* The others ask for this card before it is there. */
    if (name.rank == job->size - 1)
        usleep(50000);
    CHECK_EQUAL(plait_client_publish(want, make_card(name.rank, want)), PLAIT_OK);

    char here[256];
    CHECK_EQUAL(gethostname(here, sizeof here), 0);
    int neighbours = 0;
    for (name.rank = 0; name.rank < job->size; name.rank++) {
        size_t size;
        CHECK_EQUAL(plait_client_lookup(name, got, &size), PLAIT_OK);
        CHECK_EQUAL(size, make_card(name.rank, want));
        CHECK(memcmp(got, want, size) == 0);

        struct plait_place place;
        CHECK_EQUAL(plait_client_locate(name, &place), PLAIT_OK);
        CHECK_EQUAL(strcmp(plait_client_host_name(name), here) == 0, place.host == job->self.host);
        if (place.host == job->self.host)
            CHECK_EQUAL(place.local_rank, neighbours++);
    }
    CHECK_EQUAL(neighbours, job->local_size);
    CHECK_EQUAL(plait_client_lookup(name, got, &(size_t){0}), PLAIT_ERR_RANK);
    plait_client_finish();
    return 0;
}
