/* What the C tests share: a context and a queue on weftcl, and checks that end the program when they fail. */
#ifndef WEFTCL_TESTS_CLIENT_H
#define WEFTCL_TESTS_CLIENT_H

#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_ENABLE_BETA_EXTENSIONS
#include <CL/cl_ext.h>
#include <stdatomic.h>
#include <stdbool.h>

extern cl_platform_id platform;
extern cl_device_id device;
extern cl_context context;
extern cl_command_queue queue;
extern _Thread_local cl_int error;

struct test_case {
    const char *name;
    void (*run)(void);
};

void open_client(void);
/* Runs the case that the command line names. The list ends with zeros. */
int run_case(int argc, char **argv, const struct test_case *cases);

void check_at(bool holds, const char *text, const char *file, int line);
void check_code_at(cl_int code, cl_int expected, const char *word, const char *file, int line);

#define CHECK(condition) check_at(condition, #condition, __FILE__, __LINE__)
#define SUCCEEDS(call) check_code_at(call, CL_SUCCESS, "", __FILE__, __LINE__)
/* The call gives `code`, and the context's callback gets a line with `word` in it, unless that is empty. */
#define REFUSES(code, word, call) check_code_at(call, code, word, __FILE__, __LINE__)
#define REFUSES_TO_CREATE(code, word, call) REFUSES(code, word, (call) ? CL_SUCCESS : error)
#define NO_EVENTS 0, NULL, NULL
#define EXTENSION(name) ((name##_fn)clGetExtensionFunctionAddressForPlatform(platform, #name))

cl_command_queue queue_with(cl_command_queue_properties flags);
cl_event user_event(void);
cl_mem zeroed_buffer(size_t size);
cl_kernel kernel_from(const char *source);
cl_int status_of(cl_event event);
/* Enqueues a native kernel that is called with `argument` itself. */
cl_event enqueue_call(cl_command_queue on, void (*function)(void *), void *argument, cl_event after);
/* Waits without calling OpenCL. */
void await_value(const atomic_int *value, int expected);

#endif
