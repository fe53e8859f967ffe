/*
 * Stands in for weftcl-compiler.exe, and connects to relay.py, which runs the Linux compiler. It first sends the size
 * of its working folder and arguments, and then those, each ending in a zero byte. With no arguments the connection
 * then carries the library's channel. Otherwise it brings the exit status, the size of the output, and output and
 * errors.
 */
#include <winsock2.h>

#include <stdlib.h>
#include <string.h>

#include "os/file.h"
#include "os/process.h"
#include "os/program.h"

static SOCKET server;
static struct os_channel library;

static void require(bool holds)
{
    if (!holds)
        _Exit(EXIT_FAILURE);
}

static void send_to_server(const void *data, size_t size)
{
    for (int done = 0, count; done < (int)size; done += count) {
        count = send(server, (const char *)data + done, (int)size - done, 0);
        require(count > 0);
    }
}

static void receive_from_server(void *data, size_t size)
{
    for (int done = 0, count; done < (int)size; done += count) {
        count = recv(server, (char *)data + done, (int)size - done, 0);
        require(count > 0);
    }
}

static void connect_to_server(void)
{
    const char *port = getenv("WEFTCL_RELAY_PORT");
    require(port && WSAStartup(MAKEWORD(2, 2), &(WSADATA){0}) == 0);
    server = socket(AF_INET, SOCK_STREAM, 0);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons((u_short)strtoul(port, NULL, 10))};
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    require(connect(server, (struct sockaddr *)&address, sizeof address) == 0);
    setsockopt(server, IPPROTO_TCP, TCP_NODELAY, (const char *)&(int){1}, sizeof(int));
}

/* One request, then its reply. Each message starts with its size. */
static void forward_one(void)
{
    uint64_t size;
    require(os_channel_receive(library, &size, sizeof size, OS_NO_DEADLINE) == OS_TRANSFERRED);
    char *message = malloc(size);
    require(message && os_channel_receive(library, message, size, OS_NO_DEADLINE) == OS_TRANSFERRED);
    send_to_server(&size, sizeof size);
    send_to_server(message, size);
    free(message);

    /* The library takes a compiler that uses no processor time for stuck, so this wakes often. */
    fd_set readable;
    do
        readable = (fd_set){1, {server}};
    while (select(0, &readable, NULL, NULL, &(struct timeval){0, 50000}) == 0);

    receive_from_server(&size, sizeof size);
    message = malloc(size);
    require(message);
    receive_from_server(message, size);
    require(os_channel_send(library, &size, sizeof size, OS_NO_DEADLINE) == OS_TRANSFERRED);
    require(os_channel_send(library, message, size, OS_NO_DEADLINE) == OS_TRANSFERRED);
    free(message);
}

static int print_result(void)
{
    struct {
        uint64_t status;
        uint64_t output_bytes;
    } result;
    receive_from_server(&result, sizeof result);
    os_output_unbuffer();
    char piece[4096];
    for (int count; (count = recv(server, piece, sizeof piece, 0)) > 0;) {
        size_t output = result.output_bytes < (size_t)count ? result.output_bytes : (size_t)count;
        fwrite(piece, 1, output, stdout);
        fwrite(piece + output, 1, (size_t)count - output, stderr);
        result.output_bytes -= output;
    }
    return (int)result.status;
}

int main(int argc, char **argv)
{
    connect_to_server();
    argv[0] = os_current_folder();
    uint64_t size = 0;
    for (int i = 0; i < argc; i++)
        size += strlen(argv[i]) + 1;
    send_to_server(&size, sizeof size);
    for (int i = 0; i < argc; i++)
        send_to_server(argv[i], strlen(argv[i]) + 1);
    if (argc > 1)
        return print_result();
    require(os_parent_channel(&library));
    for (;;)
        forward_one();
}
