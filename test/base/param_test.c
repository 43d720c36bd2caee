/* test: engine */
#include "base/param.h"

#include "base/error.h"
#include "check.h"

int main(void)
{
    /* A bad value is reported to every caller that loads, and the default stands in for it. */
    setenv("PLAIT_btl_base_verbose", "loud", 1);
    setenv("OMPI_MCA_btl", "tcp", 1);
    CHECK_EQUAL(plait_param_number(PLAIT_PARAM_btl_base_verbose), 0);
    for (int caller = 0; caller < 2; caller++) {
        plait_error_describe(PLAIT_ERR_OTHER, "another fault");
        CHECK_EQUAL(plait_param_load(), PLAIT_ERR_ARG);
        CHECK_CONTAINS(plait_error_text(), "btl_base_verbose is \"loud\"");
    }

    CHECK_EQUAL(plait_param_reject(PLAIT_PARAM_btl, "use %s", "shm"), PLAIT_ERR_ARG);
    CHECK_TEXT(plait_error_text(),
               "parameter btl is \"tcp\" (from the environment variable OMPI_MCA_btl); use shm");

    CHECK_EQUAL(plait_param_set("btl_base_verbose", "7"), PLAIT_OK);
    CHECK_EQUAL(plait_param_set("btl_base_verbose", "101"), PLAIT_ERR_ARG);
    CHECK_EQUAL(plait_param_number(PLAIT_PARAM_btl_base_verbose), 7);
    CHECK_EQUAL(plait_param_source(PLAIT_PARAM_btl_base_verbose), PLAIT_SOURCE_COMMAND_LINE);

    CHECK_EQUAL(plait_param_export(), PLAIT_OK);
    CHECK_TEXT(getenv(PLAIT_PARAM_FORWARDED "btl_base_verbose"), "7");
    CHECK(!getenv(PLAIT_PARAM_FORWARDED "btl"));
    return 0;
}
