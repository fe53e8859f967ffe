#include "compiler/widen/tuples.h"

#include "abi/kernel.h"
#include "compiler/widen/per_lane.h"
#include "compiler/widen/vectors.h"

struct mover {
    const struct widener *w;
    const struct tuples *tuples;
    unsigned word_bytes;
    struct lane_reader reader;
    LLVMValueRef addresses[KERNEL_MAX_WIDTH];
};

static struct mover begin(const struct widener *w, const struct tuples *tuples)
{
    return (struct mover){w, tuples, element_bits(w->pass, tuples->word) / 8};
}

static LLVMValueRef address_of(struct mover *m, unsigned lane, unsigned word)
{
    struct pass *pass = m->w->pass;
    if (!m->addresses[lane])
        m->addresses[lane] = m->tuples->base
                                 ? emit_offset(pass, m->tuples->base, lane * m->tuples->stride)
                                 : read_lane(m->w, &m->reader, m->tuples->pointer, constant_i32(pass, lane));
    return emit_offset(pass, m->addresses[lane], (int64_t)word * m->word_bytes);
}

/* The words that fill a block, if tuples can be moved in blocks; else 0. */
static unsigned block_words(const struct mover *m)
{
    unsigned words = m->w->pass->unit.block_bytes / m->word_bytes;
    return m->word_bytes >= 4 && m->tuples->count >= words && m->w->width >= words ? words : 0;
}

/* In each block, `run` elements of `a` and then of `b`, over and over, from the low or the high half. */
static LLVMValueRef unpack(const struct widener *w, LLVMValueRef a, LLVMValueRef b, unsigned block, unsigned run,
                           bool high)
{
    int picks[KERNEL_MAX_WIDTH];
    for (unsigned i = 0; i < w->width; i++) {
        unsigned within = i % block;
        unsigned source = i - within + high * (block / 2) + within / (2 * run) * run + within % run;
        picks[i] = (int)(source + within / run % 2 * w->width);
    }
    return shuffle(w->pass, a, b, picks, w->width);
}

/* Transposes the square in each block of 2 or 4 vectors. */
static void transpose(const struct widener *w, LLVMValueRef *v, unsigned block)
{
    LLVMValueRef pairs[4];
    for (unsigned i = 0; i < block; i++)
        pairs[i] = unpack(w, v[i & 2], v[i | 1], block, 1, i & 1);
    for (unsigned i = 0; i < block; i++)
        v[i] = block == 2 ? pairs[i] : unpack(w, pairs[i / 2], pairs[i / 2 + 2], block, 2, i & 1);
}

static void load_blocks(struct mover *m, unsigned first, unsigned block, LLVMValueRef *words)
{
    const struct widener *w = m->w;
    for (unsigned tuple = 0; tuple < block; tuple++) {
        LLVMValueRef pieces[KERNEL_MAX_WIDTH];
        for (unsigned i = 0; i < w->width / block; i++)
            pieces[i] =
                emit_load(w->pass, LLVMVectorType(m->tuples->word, block), address_of(m, i * block + tuple, first), 1);
        words[tuple] = concatenate(w->pass, pieces, w->width / block);
    }
    transpose(w, words, block);
}

/*
 * One word of `spans` times `lanes` tuples that are `step` words apart, by loading them whole, so that all words share
 * the loads. The spans lie side by side, and no shuffle goes from one to another.
 */
static LLVMValueRef load_spans(struct mover *m, unsigned first_lane, unsigned word, unsigned lanes, unsigned spans)
{
    const struct widener *w = m->w;
    unsigned step = (unsigned)(m->tuples->stride / m->word_bytes);
    unsigned length = (lanes - 1) * step + m->tuples->count;
    LLVMValueRef result = NULL;
    for (unsigned done = 0; done < lanes;) {
        unsigned offset = (word + done * step) / lanes * lanes;
        offset = offset + lanes > length ? length - lanes : offset;
        unsigned end = done;
        while (end < lanes && word + end * step < offset + lanes)
            end++;
        LLVMValueRef pieces[KERNEL_MAX_WIDTH];
        int picks[KERNEL_MAX_WIDTH];
        for (unsigned span = 0, first = 0; span < spans; span++, first += lanes) {
            pieces[span] = emit_load(w->pass, LLVMVectorType(m->tuples->word, lanes),
                                     address_of(m, first_lane + first, offset), 1);
            for (unsigned i = 0; i < lanes; i++)
                picks[first + i] = i < done  ? (int)(spans * lanes + first + i)
                                   : i < end ? (int)(first + word + i * step - offset)
                                             : -1;
        }
        result = shuffle(w->pass, concatenate(w->pass, pieces, spans), result, picks, spans * lanes);
        done = end;
    }
    return result;
}

static bool is_dense(const struct mover *m)
{
    return m->tuples->base && is_dense_stride(m->tuples->stride, m->word_bytes);
}

/* Two 32-bit words of each tuple in one move. The lanes are dealt out so that no shuffle leaves its block. */
static void load_pairs(struct mover *m, unsigned first, LLVMValueRef *words)
{
    const struct widener *w = m->w;
    LLVMTypeRef pair = LLVMDoubleTypeInContext(w->pass->context);
    LLVMValueRef halves[2];
    for (unsigned half = 0; half < 2; half++) {
        LLVMValueRef pairs = LLVMGetPoison(LLVMVectorType(pair, w->width / 2));
        for (unsigned i = 0; i < w->width / 2; i++) {
            LLVMValueRef loaded = emit_load(w->pass, pair, address_of(m, i / 2 * 4 + half * 2 + i % 2, first), 1);
            pairs = LLVMBuildInsertElement(w->builder, pairs, loaded, constant_i32(w->pass, i), "");
        }
        halves[half] = LLVMBuildBitCast(w->builder, pairs, wide_type(w, m->tuples->word), "");
    }
    for (unsigned word = 0; word < 2; word++) {
        int picks[KERNEL_MAX_WIDTH];
        for (unsigned i = 0; i < w->width; i++)
            picks[i] = (int)(i / 2 % 2 * w->width + i / 4 * 4 + i % 2 * 2 + word);
        words[word] = shuffle(w->pass, halves[0], halves[1], picks, w->width);
    }
}

static bool has_pair(const struct mover *m, unsigned word)
{
    return m->word_bytes == 4 && word + 2 <= m->tuples->count && m->w->width >= 4;
}

static LLVMValueRef load_word(struct mover *m, unsigned word)
{
    const struct widener *w = m->w;
    const struct tuples *tuples = m->tuples;
    if (is_dense(m)) {
        unsigned filled = w->pass->unit.register_bytes / m->word_bytes;
        filled = filled < w->width ? filled : w->width;
        /* Small words can be shuffled only within a block. */
        unsigned lanes = m->word_bytes >= 4 ? filled : w->pass->unit.block_bytes / m->word_bytes;
        lanes = lanes < filled ? lanes : filled;
        LLVMValueRef pieces[KERNEL_MAX_WIDTH];
        for (unsigned i = 0; i < w->width / filled; i++)
            pieces[i] = load_spans(m, i * filled, word, lanes, filled / lanes);
        return concatenate(w->pass, pieces, w->width / filled);
    }
    LLVMValueRef result = LLVMGetPoison(wide_type(w, tuples->word));
    for (unsigned lane = 0; lane < w->width; lane++)
        result =
            LLVMBuildInsertElement(w->builder, result, emit_load(w->pass, tuples->word, address_of(m, lane, word), 1),
                                   constant_i32(w->pass, lane), "");
    return result;
}

LLVMValueRef *load_tuples(const struct widener *w, const struct tuples *tuples)
{
    struct mover m = begin(w, tuples);
    m.reader.fills_with_zero = tuples->may_read_first;
    LLVMValueRef *words = ARENA_NEW(w->pass->arena, LLVMValueRef, tuples->count);
    unsigned block = block_words(&m);
    unsigned word = 0;
    for (; block && word + block <= tuples->count; word += block)
        load_blocks(&m, word, block, words + word);
    if (has_pair(&m, word) && !is_dense(&m)) {
        load_pairs(&m, word, words + word);
        word += 2;
    }
    for (; word < tuples->count; word++)
        words[word] = load_word(&m, word);
    return words;
}

/* Tuples with no gaps between them are one stretch of memory. */
static void store_packed(struct mover *m, const LLVMValueRef *words)
{
    const struct widener *w = m->w;
    unsigned count = m->tuples->count;
    unsigned lanes = w->pass->unit.register_bytes / m->word_bytes;
    lanes = lanes < w->width ? lanes : w->width;
    int picks[KERNEL_MAX_WIDTH * MAX_DENSE_STRIDE_WORDS];
    for (unsigned i = 0; i < lanes * count; i++)
        picks[i] = (int)(i % count * lanes + i / count);
    for (unsigned first = 0; first < w->width; first += lanes) {
        LLVMValueRef columns[MAX_DENSE_STRIDE_WORDS];
        for (unsigned i = 0; i < MAX_DENSE_STRIDE_WORDS; i++)
            columns[i] = slice(w->pass, words[i < count ? i : 0], (int)first, 1, lanes);
        LLVMValueRef all = concatenate(w->pass, columns, count > 2 ? 4 : 2);
        emit_store(w->pass, shuffle(w->pass, all, NULL, picks, lanes * count), address_of(m, first, 0), 1);
    }
}

void store_tuples(const struct widener *w, const struct tuples *tuples, const LLVMValueRef *words)
{
    struct mover m = begin(w, tuples);
    unsigned block = block_words(&m);
    if (!block && tuples->base && tuples->count <= MAX_DENSE_STRIDE_WORDS &&
        tuples->stride == (int64_t)tuples->count * m.word_bytes) {
        store_packed(&m, words);
        return;
    }
    LLVMValueRef *vectors = ARENA_NEW(w->pass->arena, LLVMValueRef, tuples->count);
    for (unsigned word = 0; word < tuples->count; word++)
        vectors[word] = fill_inactive(w, &m.reader, words[word]);
    unsigned in_blocks = block ? tuples->count / block * block : 0;
    for (unsigned word = 0; word < in_blocks; word += block)
        transpose(w, vectors + word, block);
    unsigned in_pairs = has_pair(&m, in_blocks) ? 2 : 0;
    LLVMValueRef pairs[2];
    for (unsigned high = 0; high < in_pairs; high++)
        pairs[high] = unpack(w, vectors[in_blocks], vectors[in_blocks + 1], 4, 1, high);
    /* Lane by lane, so that the last of several lanes with one address wins. */
    for (unsigned lane = 0; lane < w->width; lane++) {
        for (unsigned word = 0; word < in_blocks; word += block)
            emit_store(w->pass, slice(w->pass, vectors[word + lane % block], (int)(lane / block * block), 1, block),
                       address_of(&m, lane, word), 1);
        if (in_pairs)
            emit_store(w->pass, slice(w->pass, pairs[lane / 2 % 2], (int)(lane / 4 * 4 + lane % 2 * 2), 1, 2),
                       address_of(&m, lane, in_blocks), 1);
        for (unsigned word = in_blocks + in_pairs; word < tuples->count; word++)
            emit_store(w->pass, LLVMBuildExtractElement(w->builder, vectors[word], constant_i32(w->pass, lane), ""),
                       address_of(&m, lane, word), 1);
    }
}
