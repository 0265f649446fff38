#include "tests/support/check.h"
#include "tests/support/loaded.h"
#include "tests/support/reading.h"

#define NSYS_COLUMNS "CorrId,GrdX,GrdY,GrdZ,BlkX,BlkY,BlkZ,Bytes (MB),Device,Strm,Name\n"
#define STATS_HEADER                                                                               \
    "kernel id, kernel mangled name, grid_dimX, grid_dimY, grid_dimZ, block_dimX, block_dimY, "    \
    "block_dimZ, total_insts\n"

static test_reading read_as(const char *format, const char *text) {
    test_reading read = test_read_table(text);
    CHECK_TEXT(read.error, "");
    CHECK_TEXT(read.format, format);
    return read;
}

static void nsys_kernels_have_a_grid_and_copies_are_zones(void) {
    test_reading read =
        read_as("nsys", "Processing [r.sqlite]\nStart (ns),Duration (ns)," NSYS_COLUMNS
                        "10,5,3,,,,,,,0.5,V100 (0),7,[CUDA memcpy HtoD]\n"
                        "20,8,4,2,3,1,64,1,1,None,V100 (0),13,\"f<a, b>\"\n");
    CHECK_TEXT(read.spans, "[CUDA memcpy HtoD] 10+5 #CorrId=3 Bytes (MB)=0.5 #Strm=7\n"
                           "f<a, b>[2,3,1;64,1,1] 20+8 grid_x=2 grid_y=3 grid_z=1 block_x=64 "
                           "block_y=1 block_z=1 #CorrId=4 #Strm=13\n");
    CHECK_TEXT(read.lanes, "V100 (0)/stream 7\nV100 (0)/stream 13\n");
    const test_loaded *loaded = test_load("t.csv");
    CHECK_INT(loaded->spans.items[0].kind, HP_SPAN_ZONE);
    CHECK_INT(loaded->spans.items[1].kind, HP_SPAN_KERNEL);
}

static void nsys_times_follow_the_header_s_units(void) {
    const char *row = "1.25,3.5,4,,,,,,,,,,copy\n";
    CHECK_CONTAINS(
        read_as("nsys", test_format("Start(sec),Duration (us)," NSYS_COLUMNS "%s", row)).spans,
        "copy 1250000000+3500 ");
    test_reading read = read_as("nsys", "Start (ns),Duration(nsec)," NSYS_COLUMNS
                                        "1.36251E+11,7,4,,,,,,,,,,copy\n");
    CHECK_CONTAINS(read.spans, "copy 7 ");
    CHECK_CONTAINS(read.warnings, "t.csv:2: dropped a start time");
}

static void rocprof_grids_are_counted_in_blocks(void) {
    test_reading read =
        read_as("rocprof", "Index,KernelName,gpu-id,queue-id,grd,wgr,obj,SQ_WAVES,BeginNs,EndNs\n"
                           "0,f.kd,2,1,1000,256,0x7f00,16.0,17618191108316,17618191108416\n");
    CHECK_TEXT(read.spans, "f.kd[4,1,1;256,1,1] 17618191108316+100 grid_x=4 grid_y=1 grid_z=1 "
                           "block_x=256 block_y=1 block_z=1 #Index=0 #gpu-id=2 #queue-id=1 "
                           "SQ_WAVES=16\n");
    CHECK_TEXT(read.lanes, "gpu 2/queue 1\n");
    CHECK_CONTAINS(read_as("rocprof",
                           "Kernel_Name,Start_Timestamp,End_Timestamp,Workgroup_Size_X,"
                           "Workgroup_Size_Y,Workgroup_Size_Z,Grid_Size_X,Grid_Size_Y,Grid_Size_Z\n"
                           "g,5,9,8,4,1,64,8,3\n")
                       .spans,
                   "g[8,2,3;8,4,1] 5+4 ");
}

static void rocprof_launches_without_times_are_kept(void) {
    test_reading read = read_as("rocprof", "KernelName,grd,wgr,SQ_WAVES\nf,64,64,1\n");
    CHECK_CONTAINS(read.spans, "SQ_WAVES=1\n");
    CHECK_TEXT(read.warnings, "t.csv:2: a launch has no duration (1 row in all)\n");
}

static void rocprof_files_that_would_give_wrong_times_are_refused(void) {
    CHECK_CONTAINS(test_read_table("KernelName,BeginNs,EndNs\nf,1.76182E+13,1.76182E+13\n").error,
                   "t.csv:2: \"BeginNs\" is \"1.76182E+13\", expected all of its digits");
    CHECK_CONTAINS(test_read_table("KernelName,BeginNs,EndNs\nf,9,5\n").error,
                   "t.csv:2: \"EndNs\" is \"5\"");
    CHECK_CONTAINS(
        test_read_table("Kernel_Name,Workgroup_Size,Counter_Name,Counter_Value\nf,1,A,2\n").error,
        "a row for each counter");
}

static void accel_sim_launches_keep_their_trace_s_number_and_context(void) {
    test_reading read = read_as("accel-sim", STATS_HEADER
                                "kernel-1-ctx_0x23.trace.xz, _Z1f, 1, 14, 1, 128, 1, 1,812\n"
                                "kernel-2-ctx_0x23.trace.xz, _Z1g, 2, 1, 1, 32, 1, 1,74\n");
    CHECK_CONTAINS(read.spans, "_Z1f[1,14,1;128,1,1] ");
    CHECK_CONTAINS(read.spans, " #trace_number=2 grid_x=2 grid_y=1 grid_z=1 block_x=32 block_y=1 "
                               "block_z=1 total_insts=74\n");
    CHECK_TEXT(read.lanes, "gpu/context 0x23\ngpu/context 0x23\n");
    CHECK_TEXT(read.warnings, "");
    CHECK_INT(test_load("t.csv")->spans.items[0].duration, HP_NO_TIME);
}

static void accel_sim_gaps_untraced_launches_and_a_cut_row_are_told(void) {
    test_reading read = read_as("accel-sim", STATS_HEADER
                                "kernel-1.trace, f, 1, 1, 1, 1, 1, 1,0\n"
                                "kernel-3.trace, g, 1, 1, 1, 1, 1, 1,5\nkernel-4.trace, h, 1");
    CHECK_CONTAINS(read.warnings, "t.csv:2: a launch has no instructions");
    CHECK_CONTAINS(read.warnings, "t.csv:3: a trace's number does not follow");
    CHECK_TEXT(read.lanes, "gpu/launches\ngpu/launches\n");
    CHECK(!read.complete);
    CHECK_CONTAINS(test_read_table(STATS_HEADER "Total, f, 1, 1, 1, 1, 1, 1,5\n").error,
                   "t.csv:2: \"kernel id\" is \"Total\"");
}

TEST_MAIN(TEST(nsys_kernels_have_a_grid_and_copies_are_zones),
          TEST(nsys_times_follow_the_header_s_units), TEST(rocprof_grids_are_counted_in_blocks),
          TEST(rocprof_launches_without_times_are_kept),
          TEST(rocprof_files_that_would_give_wrong_times_are_refused),
          TEST(accel_sim_launches_keep_their_trace_s_number_and_context),
          TEST(accel_sim_gaps_untraced_launches_and_a_cut_row_are_told))
