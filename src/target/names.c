/* Reads the names of targets, for any instruction set. */
#include "target/target.h"

#include <string.h>

/* Whether `text` is `word`, up to its first comma. */
static bool starts_with_word(const char *text, const char *word)
{
    return strcspn(text, ",") == strlen(word) && strncmp(text, word, strlen(word)) == 0;
}

static bool find_cpu(const char *name, struct target *target)
{
    if (starts_with_word(name, "auto") || starts_with_word(name, "native")) {
        *target = target_host();
        return true;
    }
    for (size_t i = 0; target_name_at(i); i++) {
        if (starts_with_word(name, target_name_at(i))) {
            *target = target_at(i);
            return true;
        }
    }
    return false;
}

static bool change_property(const char *change, struct target *target)
{
    if (*change != '+' && *change != '-')
        return false;
    static const struct {
        const char *name;
        enum target_property property;
    } properties[] = {
        {"fast-gather", TARGET_FAST_GATHER},
        {"fast-masked-store", TARGET_FAST_MASKED_STORE},
        {"fast-scatter", TARGET_FAST_SCATTER},
        {"fast-compress", TARGET_FAST_COMPRESS},
    };
    for (size_t i = 0; i < sizeof properties / sizeof *properties; i++) {
        if (!starts_with_word(change + 1, properties[i].name))
            continue;
        uint32_t others = target->properties & ~(uint32_t)properties[i].property;
        target->properties = *change == '+' ? others | properties[i].property : others;
        return true;
    }
    return false;
}

bool target_named(const char *name, struct target *target)
{
    if (!find_cpu(name, target))
        return false;
    for (const char *comma = strchr(name, ','); comma; comma = strchr(comma + 1, ','))
        if (!change_property(comma + 1, target))
            return false;
    return true;
}

const char *target_missing_feature(const struct target *target, const struct target *host)
{
    uint64_t missing = target->features & ~host->features;
    if (!missing)
        return NULL;
    const char *name = target_feature_name((unsigned)__builtin_ctzll(missing));
    return name ? name : "an unknown feature";
}
