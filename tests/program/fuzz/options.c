/* Fuzzes the parser of build options. */
#include <stdlib.h>
#include <string.h>

#include "abi/program/options.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    for (enum option_stage stage = STAGE_COMPILE; stage <= STAGE_LINK; stage++) {
        struct build_options options;
        bool valid = options_parse(&options, text, stage);
        if (valid == (options.error[0] != 0))
            abort();
        /* Clang would take any other word for a file to compile. */
        for (size_t i = 0; i < options.word_count; i++)
            if (options.words[i][0] != '-' || strlen(options.words[i]) > size)
                abort();
        options_free(&options);
    }
    free(text);
    return 0;
}
