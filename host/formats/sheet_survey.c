#include "host/formats/sheet_survey.h"

#include <inttypes.h>
#include <string.h>

enum {
    ROWS_PER_LOOK = 1000,
    ENOUGH_VALUES = 8, /* to outvote a stray word */
};

/* A column's cells that are not missing, by which decimal mark makes them a number. */
typedef struct {
    uint64_t values;
    uint64_t either;
    uint64_t point_only;
    uint64_t comma_only;
    uint64_t start_with_digit;
    hp_error doubt; /* about the first cell that is a different number with each mark */
} tally;

static bool may_hold_numbers(hp_column_role role) {
    return role != HP_COLUMN_TEXT && role != HP_COLUMN_OWN_TEXT;
}

/* Each delimiter comes with a usual decimal mark, which is believed. Where a comma separates cells,
 * so is the comma that separates thousands; the other marks need evidence. */
static char doubtful_mark(char delimiter) {
    if (delimiter == ',')
        return 0;
    return delimiter == ';' ? '.' : ',';
}

static void count_cell(const hp_csv *csv, size_t column, tally *counts) {
    hp_cell cell = hp_csv_cell(csv, column);
    hp_number number;
    bool with_point = hp_number_parse(cell.text, cell.size, '.', &number);
    bool with_comma = hp_number_parse(cell.text, cell.size, ',', &number);
    if (!with_point && !with_comma && hp_cell_is_missing(cell))
        return;
    counts->values++;
    counts->either += with_point && with_comma;
    counts->point_only += with_point && !with_comma;
    counts->comma_only += with_comma && !with_point;
    counts->start_with_digit += cell.text[0] >= '0' && cell.text[0] <= '9';
    if (with_point && with_comma && counts->doubt.kind == HP_ERROR_NONE &&
        memchr(cell.text, doubtful_mark(csv->delimiter), cell.size))
        hp_csv_set_cell_error(csv, column,
                              "a number that reads one way: nothing in the file tells a decimal "
                              "mark from a thousands separator here; save it without thousands "
                              "separators and with commas between cells",
                              &counts->doubt);
}

/* A column of words says nothing of the decimal mark, whatever some of them look like. */
static bool has_a_say(const hp_sheet_column *column, const tally *counts) {
    uint64_t marked =
        counts->point_only > counts->comma_only ? counts->point_only : counts->comma_only;
    return column->role != HP_COLUMN_UNKNOWN || 2 * (counts->either + marked) >= counts->values;
}

/* The decimal mark that the cells show, or 0. */
static char evident_mark(const hp_sheet *sheet, const tally *tallies) {
    uint64_t points = 0;
    uint64_t commas = 0;
    for (size_t i = 0; i < sheet->columns.count; i++) {
        if (has_a_say(&sheet->columns.items[i], &tallies[i])) {
            points += tallies[i].point_only;
            commas += tallies[i].comma_only;
        }
    }
    if (points + commas == 0)
        return 0;
    /* Between commas, "32,3" beside any decimal point is a list and not a fraction. */
    if (sheet->csv.delimiter == ',')
        return points > 0 ? '.' : ',';
    return points > commas ? '.' : ',';
}

static bool has_seen_enough(const hp_sheet *sheet, const tally *tallies) {
    for (size_t i = 0; i < sheet->columns.count; i++)
        if (sheet->columns.items[i].role == HP_COLUMN_UNKNOWN && tallies[i].values < ENOUGH_VALUES)
            return false;
    return sheet->csv.delimiter == ',' || evident_mark(sheet, tallies);
}

static bool count_rows(hp_sheet *sheet, tally *tallies, hp_error *error) {
    for (uint64_t rows = 1;; rows++) {
        if (!hp_csv_next(&sheet->csv, error))
            return false;
        if (sheet->csv.ended)
            return true;
        if (hp_csv_is_comment(&sheet->csv))
            continue;
        for (size_t i = 0; i < sheet->columns.count; i++)
            if (may_hold_numbers(sheet->columns.items[i].role))
                count_cell(&sheet->csv, i, &tallies[i]);
        if (rows % ROWS_PER_LOOK == 0 && has_seen_enough(sheet, tallies))
            return true;
    }
}

static bool choose_mark(hp_sheet *sheet, const tally *tallies, hp_error *error) {
    sheet->decimal_mark = evident_mark(sheet, tallies);
    if (sheet->decimal_mark)
        return true;
    sheet->decimal_mark = sheet->csv.delimiter == ';' ? ',' : '.';
    for (size_t i = 0; i < sheet->columns.count; i++) {
        if (tallies[i].doubt.kind != HP_ERROR_NONE &&
            has_a_say(&sheet->columns.items[i], &tallies[i])) {
            *error = tallies[i].doubt;
            return false;
        }
    }
    return true;
}

static bool choose_role(hp_sheet *sheet, hp_sheet_column *column, const tally *counts,
                        hp_error *error) {
    uint64_t numbers =
        counts->either + (sheet->decimal_mark == '.' ? counts->point_only : counts->comma_only);
    column->role = 2 * numbers >= counts->values ? HP_COLUMN_NUMBER : HP_COLUMN_TEXT;
    if (column->role == HP_COLUMN_NUMBER ||
        (numbers == 0 && counts->start_with_digit < counts->values))
        return true;
    return hp_trace_warn(sheet->trace, error,
                         "%s: column \"%s\" is read as text, because most of its cells are not "
                         "plain numbers",
                         hp_trace_path(sheet->trace),
                         hp_cell_show(hp_cell_of(hp_trace_text(sheet->trace, column->key))).text);
}

bool hp_sheet_survey(hp_sheet *sheet, hp_error *error) {
    tally *tallies = calloc(sheet->columns.count, sizeof *tallies);
    if (!tallies)
        return hp_fail_memory(error);
    bool ok = count_rows(sheet, tallies, error) && choose_mark(sheet, tallies, error);
    for (size_t i = 0; ok && i < sheet->columns.count; i++)
        if (sheet->columns.items[i].role == HP_COLUMN_UNKNOWN)
            ok = choose_role(sheet, &sheet->columns.items[i], &tallies[i], error);
    free(tallies);
    return ok;
}
