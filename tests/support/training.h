/* A made-up profile of a network's training on a GPU, with Nsight Compute's counters. */
#ifndef TEST_TRAINING_H
#define TEST_TRAINING_H

#include <stddef.h>
#include <stdint.h>

#define TRAINING_MEMORY_COLUMNS "l1tex__t_bytes.sum,lts__t_bytes.sum,dram__bytes.sum"
#define TRAINING_ARITHMETIC_COLUMNS "fadd.sum,fmul.sum,ffma.sum,hfma.sum,tensor.sum,dfma.sum"

/* Writes a plain table. Each layer has its own sizes and launches a few kernels, whose counters
 * follow from those sizes by rules that differ from kernel to kernel. The seed makes the network.
 */
void test_write_training(const char *path, uint64_t seed, size_t layers, size_t steps);

#endif
