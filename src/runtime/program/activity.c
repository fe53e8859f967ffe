#include "runtime/program/activity.h"

enum {
    /* The chance is a half after this long, plus so many times the longest rest that the kernel has come back from. */
    USUAL_REST_NS = 80 * 1000 * 1000,
    REST_RATIO = 3,
};

double activity_update(struct activity *activity, uint64_t work_ns, uint64_t now_ns)
{
    uint64_t rest_ns = activity->worked_at_ns ? now_ns - activity->worked_at_ns : 0;
    if (work_ns != activity->work_ns) {
        *activity = (struct activity){work_ns, now_ns,
                                      rest_ns > activity->longest_rest_ns ? rest_ns : activity->longest_rest_ns};
        return 1;
    }
    double overdue = (double)rest_ns / (double)(USUAL_REST_NS + REST_RATIO * activity->longest_rest_ns);
    return 1 / (1 + overdue * overdue);
}
