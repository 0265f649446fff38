/* One decoding step of attention over a paged key-value cache. Each page of a request takes four
 * tasks, and the last of them folds it into a running softmax. The size counts requests, whose
 * contexts differ in length. */
#include <math.h>

#include "sim/a2a3/builtin/builtin.h"

enum {
    HEADS = 16,
    DEPTH = 16, /* of a head; its root scales the scores */
    PAGE_TOKENS = 32,
    MAX_PAGES = 8,
    CACHE_PAGES = 64,
};

static const float SCALE = 0.25F;

/* query, keys -> scores */
static void qk_matmul(const hp_sim_call *call) {
    const float *query = hp_floats(&call->tensors[0]);
    const float *keys = hp_floats(&call->tensors[1]);
    float *scores = hp_floats(&call->tensors[2]);
    size_t tokens = call->tensors[2].shape[1];
    for (size_t i = 0; i < HEADS * tokens; i++) {
        scores[i] = 0;
        for (size_t d = 0; d < DEPTH; d++)
            scores[i] += query[i / tokens * DEPTH + d] * keys[i % tokens * DEPTH + d] * SCALE;
    }
}

/* scores -> weights, and each head's peak and total */
static void softmax(const hp_sim_call *call) {
    size_t tokens = call->tensors[0].shape[1];
    for (size_t head = 0; head < HEADS; head++) {
        const float *scores = hp_floats(&call->tensors[0]) + head * tokens;
        float *weights = hp_floats(&call->tensors[1]) + head * tokens;
        float peak = scores[0];
        float total = 0;
        for (size_t token = 1; token < tokens; token++)
            peak = fmaxf(peak, scores[token]);
        for (size_t token = 0; token < tokens; token++)
            total += weights[token] = expf(scores[token] - peak);
        hp_floats(&call->tensors[2])[head] = peak;
        hp_floats(&call->tensors[3])[head] = total;
    }
}

/* weights, values -> their products' sums */
static void pv_matmul(const hp_sim_call *call) {
    const float *weights = hp_floats(&call->tensors[0]);
    const float *values = hp_floats(&call->tensors[1]);
    float *sums = hp_floats(&call->tensors[2]);
    size_t tokens = call->tensors[0].shape[1];
    for (size_t i = 0; i < (size_t)HEADS * DEPTH; i++) {
        sums[i] = 0;
        for (size_t token = 0; token < tokens; token++)
            sums[i] += weights[i / DEPTH * tokens + token] * values[token * DEPTH + i % DEPTH];
    }
}

/* A page's peak, total and sums -> the running peak and total, and the result so far. The scalar
 * is the page's number in its request. */
static void online_update(const hp_sim_call *call) {
    bool is_first = call->scalars[0] == 0;
    for (size_t head = 0; head < HEADS; head++) {
        float page_peak = hp_floats(&call->tensors[0])[head];
        const float *sums = hp_floats(&call->tensors[2]) + head * DEPTH;
        float *peak = hp_floats(&call->tensors[3]) + head;
        float *total = hp_floats(&call->tensors[4]) + head;
        float *result = hp_floats(&call->tensors[5]) + head * DEPTH;
        float new_peak = is_first ? page_peak : fmaxf(*peak, page_peak);
        float old_total = is_first ? 0 : *total * expf(*peak - new_peak);
        float page_scale = expf(page_peak - new_peak);
        *peak = new_peak;
        *total = old_total + hp_floats(&call->tensors[1])[head] * page_scale;
        for (size_t d = 0; d < DEPTH; d++)
            result[d] = (result[d] * old_total + sums[d] * page_scale) / *total;
    }
}

enum {
    QK_MATMUL,
    SOFTMAX,
    PV_MATMUL,
    ONLINE_UPDATE,
    KERNELS,
};

static const hp_sim_kernel kernels[KERNELS] = {
    [QK_MATMUL] = {"qk_matmul", qk_matmul, 22, 0.1},
    [SOFTMAX] = {"softmax", softmax, 14, 0.1},
    [PV_MATMUL] = {"pv_matmul", pv_matmul, 24, 0.1},
    [ONLINE_UPDATE] = {"online_update", online_update, 6, 0.1},
};

typedef struct {
    hp_tensor queries;
    hp_tensor keys;
    hp_tensor values;
    hp_tensor results;
} problem;

/* Whole pages, or half a page less. */
static uint32_t context_tokens(uint32_t request) {
    return (MAX_PAGES - request % 5) * PAGE_TOKENS - request % 2 * PAGE_TOKENS / 2;
}

/* The block table: where in the cache a token of a request lies. */
static uint32_t cache_row(uint32_t request, uint32_t token) {
    uint32_t page = (request * MAX_PAGES + token / PAGE_TOKENS) * 37 % CACHE_PAGES;
    return page * PAGE_TOKENS + token % PAGE_TOKENS;
}

static void submit_page(hp_sim *sim, const problem *data, uint32_t request, uint32_t page,
                        hp_tensor *running) {
    uint32_t left = context_tokens(request) - page * PAGE_TOKENS;
    uint32_t tokens = left < PAGE_TOKENS ? left : PAGE_TOKENS;
    uint32_t row = cache_row(request, page * PAGE_TOKENS);
    hp_tensor query = hp_tensor_slice(data->queries, 0, request, 1);
    hp_tensor result = hp_tensor_slice(data->results, 0, request, 1);
    hp_tensor keys = hp_tensor_slice(data->keys, 0, row, tokens);
    hp_tensor values = hp_tensor_slice(data->values, 0, row, tokens);
    hp_tensor scores = HP_TENSOR(HP_F32, HEADS, tokens);
    hp_tensor weights = scores;
    hp_tensor peak = HP_TENSOR(HP_F32, HEADS);
    hp_tensor total = peak;
    hp_tensor sums = HP_TENSOR(HP_F32, HEADS, DEPTH);
    const hp_sim_task tasks[] = {
        {.aic = &kernels[QK_MATMUL], .args = {{HP_IN, &query}, {HP_IN, &keys}, {HP_NEW, &scores}}},
        {.aiv0 = &kernels[SOFTMAX],
         .args = {{HP_IN, &scores}, {HP_NEW, &weights}, {HP_NEW, &peak}, {HP_NEW, &total}}},
        {.aic = &kernels[PV_MATMUL],
         .args = {{HP_IN, &weights}, {HP_IN, &values}, {HP_NEW, &sums}}},
        {.aiv0 = &kernels[ONLINE_UPDATE],
         .args = {{HP_IN, &peak},
                  {HP_IN, &total},
                  {HP_IN, &sums},
                  {HP_INOUT, &running[0]},
                  {HP_INOUT, &running[1]},
                  {HP_INOUT, &result}},
         .scalars = {page}},
    };
    hp_sim_scope_begin(sim, false);
    for (size_t i = 0; i < sizeof tasks / sizeof *tasks; i++)
        hp_sim_submit(sim, &tasks[i]);
    hp_sim_scope_end(sim);
}

/* Softmax over the whole context at once, in double precision. */
static void check_head(hp_sim *sim, const problem *data, uint32_t request, size_t head) {
    size_t first = ((size_t)request * HEADS + head) * DEPTH;
    double sums[DEPTH] = {0};
    double total = 0;
    for (uint32_t token = 0; token < context_tokens(request); token++) {
        size_t row = (size_t)cache_row(request, token) * DEPTH;
        double score = 0;
        for (size_t d = 0; d < DEPTH; d++)
            score += (double)hp_floats(&data->queries)[first + d] * hp_floats(&data->keys)[row + d];
        double weight = exp(score / sqrt(DEPTH));
        total += weight;
        for (size_t d = 0; d < DEPTH; d++)
            sums[d] += weight * hp_floats(&data->values)[row + d];
    }
    for (size_t d = 0; d < DEPTH; d++)
        hp_expect_element(sim, &data->results, first + d, sums[d] / total);
}

static void orchestrate(hp_sim *sim) {
    uint32_t requests = hp_size_or(sim, 32);
    problem data;
    data.queries = hp_random_input(sim, HP_TENSOR(HP_F32, requests, HEADS, DEPTH), 0);
    data.keys = hp_random_input(sim, HP_TENSOR(HP_F32, CACHE_PAGES * PAGE_TOKENS, DEPTH), 1);
    data.values = hp_random_input(sim, HP_TENSOR(HP_F32, CACHE_PAGES * PAGE_TOKENS, DEPTH), 2);
    data.results = hp_sim_external(sim, HP_TENSOR(HP_F32, requests, HEADS, DEPTH));
    for (uint32_t request = 0; request < requests; request++) {
        hp_tensor running[] = {HP_TENSOR(HP_F32, HEADS), HP_TENSOR(HP_F32, HEADS)};
        hp_sim_scope_begin(sim, false);
        hp_sim_alloc(sim, running, 2);
        for (uint32_t page = 0; page * PAGE_TOKENS < context_tokens(request); page++)
            submit_page(sim, &data, request, page, running);
        hp_sim_scope_end(sim);
    }
    hp_sim_finish(sim);
    for (uint32_t request = 0; request < requests; request++)
        for (size_t head = 0; head < HEADS; head++)
            check_head(sim, &data, request, head);
}

const hp_sim_workload hp_paged_attention_workload = {
    .version = HP_SIM_VERSION,
    .orchestrate = orchestrate,
    .kernels = kernels,
    .kernel_count = KERNELS,
    .aicpu_threads = 4,
};
