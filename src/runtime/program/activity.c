#include "runtime/program/activity.h"

enum {
    /* The chance is a half after this long, plus so many times the longest rest that the kernel has come back from. */
    USUAL_REST_NS = 80 * 1000 * 1000,
    REST_RATIO = 3,
};

double activity_update(struct activity *activity, uint64_t work_ns, uint64_t now_ns)
{
    if (work_ns != activity->work_ns || !activity->worked_at_ns) {
        uint64_t longest_ns = activity_keeps_rhythm(activity) ? activity->longest_rest_ns : activity->rest_ns;
        *activity = (struct activity){work_ns, now_ns, .longest_rest_ns = longest_ns};
    }
    activity->rest_ns = now_ns - activity->worked_at_ns;
    double overdue = (double)activity->rest_ns / (double)(USUAL_REST_NS + REST_RATIO * activity->longest_rest_ns);
    return 1 / (1 + overdue * overdue);
}
