#include <unistd.h>

#include "agent/board.h"
#include "agent/commands/commands.h"
#include "host/base/grid.h"

static void add_row(hp_grid *grid, const hp_board *board) {
    hp_grid_text(grid, board->name);
    hp_grid_text(grid, board->qemu[0] ? "emulated" : board->link[0] ? "hardware" : "native");
    if (board->firmware[0])
        hp_grid_text(grid, access(board->firmware, R_OK) == 0 ? "built" : "not built");
    else
        hp_grid_empty(grid);
    hp_grid_text(grid, board->summary);
}

static bool run(const hp_arguments *arguments, hp_error *error) {
    static const hp_grid_column columns[] = {
        {"name", "Board", HP_UNIT_NONE},
        {"kind", "Kind", HP_UNIT_NONE},
        {"demo", "Demo", HP_UNIT_NONE},
        {"summary", "What it is", HP_UNIT_NONE},
    };
    hp_grid grid = {.columns = columns, .column_count = HP_COUNT(columns)};
    hp_boards boards = {0};
    hp_output *out = hp_board_list(&boards, error) ? hp_output_open("-", error) : NULL;
    for (size_t i = 0; i < boards.count; i++)
        add_row(&grid, &boards.items[i]);
    if (out && hp_argument(arguments, "json")) {
        hp_json_out json = hp_json_out_begin(out, 2);
        hp_grid_write_json(&grid, &json, "boards");
        hp_json_out_end(&json);
    } else if (out) {
        hp_grid_print(&grid, out);
    }
    hp_grid_free(&grid);
    hp_vec_free(&boards);
    return out && hp_output_close(out, true, error);
}

const hp_command hp_boards_command = {
    .name = "boards",
    .usage = "[--json]",
    .summary = "List the boards that `record board:NAME` knows",
    .example = "hilprof boards",
    .options = {{"json", 0, NULL, "print JSON"}},
    .run = run,
};
