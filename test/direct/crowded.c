/* Prints whether the client finds this host crowded. */
#include "check.h"
#include "runtime/client/client.h"

int main(void)
{
    CHECK_EQUAL(plait_client_start(), 0);
    printf("%d\n", plait_client_job()->crowded);
    plait_client_finish();
    return 0;
}
