#include "host/formats/tt_metal/tensors.h"

#include <stdio.h>

#include "host/base/digits.h"

static const char axes[] = "WZYX";

struct hp_tt_dimension {
    uint32_t tensor;
    uint32_t axis;
    uint32_t column;
};

/* The axis that `name` is the column of, or HP_NONE. */
static uint32_t find_axis(const char *name, const char *prefix, uint32_t tensor) {
    static const char *const suffixes[] = {"", "_PAD[LOGICAL]"};
    for (uint32_t axis = 0; axes[axis]; axis++) {
        for (size_t i = 0; i < HP_COUNT(suffixes); i++) {
            char wanted[64];
            (void)snprintf(wanted, sizeof wanted, "%s_%u_%c%s", prefix, tensor, axes[axis],
                           suffixes[i]);
            if (hp_cell_is(hp_cell_of(name), wanted))
                return axis;
        }
    }
    return HP_NONE;
}

static bool comes_after(struct hp_tt_dimension a, struct hp_tt_dimension b) {
    return a.tensor != b.tensor ? a.tensor > b.tensor : a.axis > b.axis;
}

bool hp_tt_tensors_claim(hp_tt_tensors *tensors, const char *prefix, const char *name,
                         uint32_t column, bool *taken, hp_error *error) {
    struct hp_tt_dimension added = {
        .tensor = (uint32_t)strtoul(name + strcspn(name, "0123456789"), NULL, 10),
        .column = column,
    };
    added.axis = find_axis(name, prefix, added.tensor);
    if (added.axis == HP_NONE)
        return true;
    *taken = true;
    if (!hp_vec_push(&tensors->dimensions, added))
        return hp_fail_memory(error);
    struct hp_tt_dimension *sorted = tensors->dimensions.items;
    size_t at = tensors->dimensions.count - 1;
    for (; at > 0 && comes_after(sorted[at - 1], added); at--)
        sorted[at] = sorted[at - 1];
    sorted[at] = added;
    return true;
}

/* A size is whole, so the decimal mark is the one that makes it so. */
static bool parse_size(const char *start, const char *end, char delimiter, int64_t *size) {
    hp_cell cell = hp_cell_trim((hp_cell){start, (size_t)(end - start)});
    hp_number number;
    for (const char *mark = delimiter == ';' ? ",." : ".,"; *mark; mark++)
        if (hp_number_parse(cell.text, cell.size, *mark, &number) &&
            hp_number_scale(&number, 0, size) == HP_SCALED_EXACT)
            return *size >= 0;
    return false;
}

/* "32[7]", or "32" where the report does not give the logical size. */
static bool parse_sizes(hp_cell cell, char delimiter, int64_t *padded, int64_t *logical) {
    const char *end = cell.text + cell.size;
    const char *bracket = memchr(cell.text, '[', cell.size);
    if (!parse_size(cell.text, bracket ? bracket : end, delimiter, padded))
        return false;
    *logical = *padded;
    if (!bracket)
        return true;
    const char *closing = memchr(bracket, ']', (size_t)(end - bracket));
    return closing && closing + 1 == end && parse_size(bracket + 1, closing, delimiter, logical);
}

static void append(char *text, size_t *size, char separator, int64_t value) {
    if (*size > 0)
        text[(*size)++] = separator;
    *size += hp_digits_integer(text + *size, value);
}

bool hp_tt_tensors_read(hp_tt_tensors *tensors, hp_sheet *sheet, hp_tt_shape *shape,
                        hp_error *error) {
    size_t room = (tensors->dimensions.count + 1) * HP_DIGITS_SIZE;
    if (!hp_vec_reserve(&tensors->padded, room) || !hp_vec_reserve(&tensors->logical, room))
        return hp_fail_memory(error);
    hp_cell padded = {tensors->padded.items, 0};
    hp_cell logical = {tensors->logical.items, 0};
    double finished = 0;
    double product = 0;
    uint32_t tensor = HP_NONE;
    for (size_t i = 0; i < tensors->dimensions.count; i++) {
        const struct hp_tt_dimension *dimension = &tensors->dimensions.items[i];
        hp_cell cell = hp_csv_cell(&sheet->csv, dimension->column);
        int64_t sizes[2];
        if (hp_cell_is_missing(cell))
            continue;
        if (!parse_sizes(cell, sheet->csv.delimiter, &sizes[0], &sizes[1]))
            return hp_csv_fail_cell(&sheet->csv, dimension->column, "a size such as 32 or 32[7]",
                                    error);
        char separator = dimension->tensor == tensor ? ',' : ';';
        append(tensors->padded.items, &padded.size, separator, sizes[0]);
        append(tensors->logical.items, &logical.size, separator, sizes[1]);
        if (dimension->tensor != tensor) {
            finished += product;
            product = 1;
        }
        product *= (double)sizes[0];
        tensor = dimension->tensor;
    }
    shape->elements = finished + product;
    return hp_sheet_intern(sheet, padded, &shape->padded, error) &&
           hp_sheet_intern(sheet, logical, &shape->logical, error);
}

void hp_tt_tensors_free(hp_tt_tensors *tensors) {
    hp_vec_free(&tensors->dimensions);
    hp_vec_free(&tensors->padded);
    hp_vec_free(&tensors->logical);
}
