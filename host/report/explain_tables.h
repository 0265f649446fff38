/* An explanation as text or as JSON. docs/explain.md describes both. */
#ifndef HP_HOST_EXPLAIN_TABLES_H
#define HP_HOST_EXPLAIN_TABLES_H

#include "host/base/output.h"
#include "host/report/explain_verdict.h"

/* Text is safe for a terminal, and shortens long lists. JSON has them whole. */
void hp_explanation_write(const hp_trace *trace, const hp_explanation *explanation,
                          const hp_verdict *verdict, bool as_json, hp_output *output);

#endif
