#include <hookwell.h>

const char *hw_stop_check(const hw_stop *stop) {
    hw_exec_response result = {0};
    if (stop->file_count && !hw_exec(&(hw_exec_request){"test"}, &result)) hw_fail(hw_last_error());
    if (result.exit_code == 0) return NULL;
    return hw_format("The tests fail:\n%s%s", result.output.data, result.error_output.data);
}
