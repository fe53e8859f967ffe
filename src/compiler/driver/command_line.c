#include "compiler/driver/command_line.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "abi/kernel.h"
#include "compiler/ir/arena.h"

static const char usage[] =
    "Usage: weftcl compile FILE [OPTION]...\n"
    "Build the kernels in an OpenCL C or SPIR-V file, and print the diagnostics.\n"
    "\n"
    "  --options TEXT      build options, as for clBuildProgram\n"
    "  --fpga              compile for the FPGA emulator; -o then writes a binary, as an emulation .aocx is\n"
    "  --target CPU        compile for this CPU, not for the one here\n"
    "  --kernel NAME       only this kernel\n"
    "  --width N           work-items per vector; by default the compiler chooses\n"
    "  --local-size X,Y,Z  specialize for this work-group size, as the runtime does with a hot kernel\n"
    "  --report            tell each kernel's width and, by source line, what keeps it slow\n"
    "  --emit KIND         binary    a program binary for clCreateProgramWithBinary\n"
    "                      portable  the LLVM IR that a program binary holds\n"
    "                      scalar    each kernel's IR for one work-item\n"
    "                      ir        each kernel's final IR\n"
    "                      asm       each kernel's assembly\n"
    "  -o, --output FILE   write there, not to standard output\n"
    "  --passes LIST       for developers: run these passes on a file of LLVM IR and print the result\n"
    "  --promise N         for developers: the kernel variant's flags\n"
    "  --checks N          for developers: the kernel variant's checks\n"
    "  -h, --help          show this text\n";

static _Noreturn void refuse(const char *problem, const char *word)
{
    fprintf(stderr, "weftcl compile: %s%s\nTry 'weftcl compile --help'.\n", problem, word);
    exit(2);
}

static enum emitted parse_emitted(const char *word)
{
    static const char *const names[EMIT_COUNT] = {NULL, "binary", "portable", "scalar", "ir", "asm"};
    for (int emitted = EMIT_BINARY; emitted < EMIT_COUNT; emitted++)
        if (strcmp(word, names[emitted]) == 0)
            return emitted;
    refuse("--emit does not know ", word);
}

static struct target parse_target(const char *word)
{
    struct target target;
    if (target_named(word, &target))
        return target;
    fputs("The targets are:", stderr);
    for (size_t i = 0; target_name_at(i); i++)
        fprintf(stderr, " %s", target_name_at(i));
    fputs("; " TARGET_PROPERTY_HELP "\n", stderr);
    refuse("unknown target ", word);
}

/* Fills up to `most` numbers from a list with commas. */
static void parse_numbers(const char *word, uint32_t *numbers, size_t most, uint32_t least)
{
    const char *at = word;
    for (size_t i = 0; i < most; i++) {
        char *end;
        unsigned long number = strtoul(at, &end, 10);
        if (end == at || number < least || number > UINT16_MAX || (*end && *end != ','))
            break;
        numbers[i] = (uint32_t)number;
        if (!*end)
            return;
        at = end + 1;
    }
    refuse("not a valid number: ", word);
}

static uint16_t parse_number(const char *word, uint32_t least)
{
    uint32_t number;
    parse_numbers(word, &number, 1, least);
    return (uint16_t)number;
}

static void take_option(struct command_line *line, int option)
{
    struct kernel_variant *variant = &line->variant;
    switch (option) {
    case 'b': line->options = optarg; break;
    case 'F': line->is_for_fpga = true; break;
    case 't': line->target = parse_target(optarg); break;
    case 'k': line->kernel = optarg; break;
    case 'r': line->reports = true; break;
    case 'e': line->emitted = parse_emitted(optarg); break;
    case 'o': line->output = optarg; break;
    case 'p': line->passes = optarg; break;
    case 'f': variant->flags = parse_number(optarg, 0); break;
    case 'c': variant->checks = parse_number(optarg, 0); break;
    case 'w':
        variant->width = parse_number(optarg, 1);
        if (variant->width > KERNEL_MAX_WIDTH || (variant->width & (variant->width - 1)))
            refuse("the width must be a power of two up to 64, not ", optarg);
        break;
    case 'l':
        variant->local_size[1] = variant->local_size[2] = 1;
        parse_numbers(optarg, variant->local_size, ARRAY_LEN(variant->local_size), 1);
        variant->flags |= VARIANT_HOT;
        break;
    default: fputs(usage, stdout); exit(EXIT_SUCCESS);
    }
}

struct command_line command_line_parse(int argc, char **argv)
{
    static const struct option options[] = {
        {"options", required_argument, NULL, 'b'}, {"fpga", no_argument, NULL, 'F'},
        {"target", required_argument, NULL, 't'},  {"kernel", required_argument, NULL, 'k'},
        {"width", required_argument, NULL, 'w'},   {"local-size", required_argument, NULL, 'l'},
        {"report", no_argument, NULL, 'r'},        {"emit", required_argument, NULL, 'e'},
        {"output", required_argument, NULL, 'o'},  {"passes", required_argument, NULL, 'p'},
        {"promise", required_argument, NULL, 'f'}, {"checks", required_argument, NULL, 'c'},
        {"help", no_argument, NULL, 'h'},          {0},
    };
    struct command_line line = {
        .options = "",
        .target = target_host(),
        /* What holds for nearly every launch. */
        .variant.flags = VARIANT_NARROW_IDS | VARIANT_SMALL_OBJECTS,
    };
    for (int option; (option = getopt_long(argc, argv, ":o:h", options, NULL)) != -1;) {
        if (option == '?' || option == ':')
            refuse(option == '?' ? "unknown option " : "a value is missing after ", argv[optind - 1]);
        take_option(&line, option);
    }
    if (optind != argc - 1)
        refuse("name exactly one file to compile", "");
    line.input = argv[optind];
    if (line.output && line.emitted == EMIT_NOTHING && line.is_for_fpga)
        line.emitted = EMIT_BINARY;
    if (line.output && line.emitted == EMIT_NOTHING && !line.passes)
        refuse("-o needs ", "--emit, to say what to write");
    if (line.emitted == EMIT_BINARY && !line.output)
        refuse("--emit binary needs ", "-o FILE");
    if (line.emitted != EMIT_NOTHING && line.reports && !line.output)
        refuse("--emit together with --report needs ", "-o FILE");
    return line;
}
