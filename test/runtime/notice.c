/* Every rank says the same through the library, the last one only after its input has ended. */
#include <stdio.h>

#include "runtime/client/client.h"

int main(void)
{
    if (plait_client_start())
        return 1;
    while (getchar() != EOF)
        continue;
    plait_client_notice("the same");
    plait_client_finish();
    return 0;
}
